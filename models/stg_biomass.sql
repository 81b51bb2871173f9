with observations as (
    select
        {{ dbt_ols.parse_number('rainL') }} as rain_l,
        {{ dbt_ols.parse_number('plantAkg') }} as plant_a_kg,
        {{ dbt_ols.parse_number('plantBkg') }} as plant_b_kg
    from {{ ref('biomass') }}
)

select
    'A' as plant,
    rain_l,
    plant_a_kg as biomass_kg
from observations

union all

select
    'B' as plant,
    rain_l,
    plant_b_kg as biomass_kg
from observations
