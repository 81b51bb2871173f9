select * from {{ dbt_ols.residuals(
    ref('biomass_fit'), ref('stg_biomass'), y='biomass_kg', x='rain_l', group_by='plant'
) }}
