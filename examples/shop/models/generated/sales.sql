-- This stands in for your own source. Its constants are the truths that the fits should find.
with products (product, list_price, elasticity) as (
    values ('coffee', 9, -0.8), ('jam', 3, -1.6), ('tea', 4, -1.2)
),

drivers as (
    select
        day,
        week,
        store,
        region,
        product,
        list_price,
        round(list_price * exp(0.15 * {{ noise('price', 'store, product, week') }}), 2) as price,
        elasticity - if(region = 'south', 0.5, 0) as elasticity,
        0.0002 * (day - date '2023-01-02') as growth,
        0.15 * cos(2 * pi() * (day - date '2023-12-15') / 365.25) as season,
        0.2 * (isodow(day) = 6)::int - 0.4 * is_holiday::int as day_effect,
        if(day >= card_start, least(0.02 + 0.01 * (week - card_start) / 7, 0.08), 0) as card_effect,
        0.2 * {{ noise('store', 'store') }}
        + 0.05 * {{ noise('day', 'day') }}
        + 0.2 * {{ noise('sale', 'store, product, day') }} as chance
    from {{ ref('calendar') }}, {{ ref('stores') }}, products
    where day <= date '{{ var("last_day") }}'
)

select
    day,
    week,
    store,
    region,
    product,
    price,
    round(
        60 * pow(price / list_price, elasticity)
        * exp(growth + season + day_effect + card_effect + chance)
    )::int as units
from drivers
