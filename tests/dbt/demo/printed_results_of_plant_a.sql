-- The book's figures for plant A, each to half a unit of its last printed digit.
with printed (figure, expected, tolerance) as (
    values
    ('intercept estimate', 2.14751, 5e-6),
    ('intercept std_error', 2.04177, 5e-6),
    ('intercept statistic', 1.05, 5e-3),
    ('intercept p_value', 0.3068, 5e-5),
    ('intercept conf_low', -2.14208, 5e-6),
    ('intercept conf_high', 6.43711, 5e-6),
    ('rain_l estimate', 1.04218, 5e-6),
    ('rain_l std_error', 0.195771, 5e-7),
    ('rain_l statistic', 5.32, 5e-3),
    ('rain_l conf_low', 0.630877, 5e-7),
    ('rain_l conf_high', 1.45347, 5e-6),
    ('predicted at 6', 8.4, 5e-2),
    ('predicted at 10', 12.57, 5e-3),
    ('predicted at 12', 14.65, 5e-3),
    ('mean_abs_error', 2.0753, 5e-5),
    ('r_squared', 0.61156, 5e-6),
    ('squared correlation', 0.61156, 5e-6)
),

computed (plant, figure, actual) as (
    {%- for column in ['estimate', 'std_error', 'statistic', 'p_value', 'conf_low', 'conf_high'] %}
    select plant, term || ' {{ column }}', {{ column }} from {{ ref('biomass_coefficients') }}
    union all
    {%- endfor %}
    select plant, 'predicted at ' || rain_l, predicted from {{ ref('biomass_predictions') }}
    union all
    select plant, 'mean_abs_error', mean_abs_error from {{ ref('biomass_accuracy') }}
    union all
    select plant, 'r_squared', r_squared from {{ ref('biomass_fit') }}
    union all
    select plant, 'squared correlation', correlation * correlation from {{ ref('biomass_fit') }}
)

select printed.*, computed.actual
from printed
left join computed on printed.figure = computed.figure and computed.plant = 'A'
where (abs(computed.actual - printed.expected) <= printed.tolerance) is not true
