select
    store,
    week,
    coalesce(week >= card_start, false) as has_card,
    sum(price * units) as revenue
from {{ ref('sales') }}
inner join {{ ref('stores') }} using (store)
group by store, week, card_start
