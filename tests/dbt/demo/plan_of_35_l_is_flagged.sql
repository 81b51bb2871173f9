select count(*) as n_flagged
from {{ ref('biomass_predictions') }}
where rain_l = 35 and is_extrapolation
having count(*) <> 2
