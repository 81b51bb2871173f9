select
    day,
    is_holiday,
    stores_with_card,
    sum(price * units) as revenue
from {{ ref('sales') }}
inner join {{ ref('calendar') }} using (day)
group by day, is_holiday, stores_with_card
