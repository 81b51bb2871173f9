{#-
  Every constant that a formula names in capitals. ROUNDING, the relative error of a sum, is the engine's.

    LARGEST_WHOLE       about 2⁵³, from which integers share a DOUBLE;   LARGEST_HUGE   about the longest integer
    ENDLESS_DF          degrees of freedom that make an F a χ²
    MANY_UNITS          effective units from which a test keeps its conventional degrees of freedom
    HALF_SLACK          how far short of a half they may fall, and still round up
    EVEN_WEIGHTS        how far the logarithms of a batch's weights may be from that of their mean, if all are equal
    DAY, TIME_ANCHOR    a day in microseconds, and 2025-01-01 in days

    TRUSTED_ERROR       a larger bound on a figure's error asks for another pass: a tenth of the promise
    REFINED_CONDITION   a larger condition does too, as the bound understates the slopes' error there
    LOOSEST_ERROR       what a nearly dependent fit is promised;   RIDGE_ERROR   a tenth of that
    PIVOT_MARGIN, SLACK_MARGIN, INVERSE_MARGIN
                        how many times its rounding a pivot, a 1 − leverage or a robust variance must be, to keep that

    VALUE_CUTTER, SLOPE_CUTTER   1.5·2³⁰ and 2.25·2⁵⁶, as in solver/refine.sql
    LEAST_VARIANCE      keeps the logarithm of a constant column finite
    MODAL_SHARE         a level with more of a group's weight is measured from its mean (sums/by_level.sql)

    VALUE_NOISE, LEAST_SQUARES   the share of a sum of squares that is its values' last places, and a floor above 0
    PERFECT_SHARE       the most of y's variation that a perfect fit leaves;   MOMENTS_PERFECT_SHARE   from moments
    MOMENTS_KNOWN_SHARE the error in rss, as a share of that variation, below which moments still show a perfect fit
    RESIDUAL_NOISE      the share of the sums of squares that is the residuals' rounding, over LOOSEST_ERROR²
    REFINED_GAIN        how much less of it a refined fit has
    CANCELLED_SHARE     a contrast's variance below this share of its terms' own is unknown
    ESTIMABLE_SHARE     weights that fit a dependency among terms to within this share of themselves are estimable

    EFFECT_GOAL, EFFECT_FLOOR, MOST_ITERATIONS   when two effects have converged, in squares, and when to give up

    CHANGED_SHARE, CHANGED_FLOOR   how far a mean may move between passes, in spreads and in values
    FOREIGN_SHARE       how far the variance of the residuals that `diagnose` finds may be from the fit's
    FINE_RATIO          values this many times their range need a DECIMAL's last digits
    RANGE_SLACK         how far outside the range a fitted row may be, when its value is computed again
    LEAST_SHARE         a smaller share of the weight, found by subtraction, may be rounding alone
    WAVE_NOISE          a smaller sine or cosine is the rounding of its angle, and counts as 0

    LARGEST_SQUARES, SMALLEST_SQUARES, LARGEST_ERROR_SQUARES   beyond these, later products overflow or underflow
-#}
{% macro _constants() %}
  {% do return({
    'LARGEST_DOUBLE': '1.7976931348623157e308',
    'LARGEST_WHOLE': '9e15',
    'LARGEST_HUGE': '1e38',
    'ENDLESS_DF': '1e15',
    'MANY_UNITS': '200',
    'HALF_SLACK': '1e-7',
    'EVEN_WEIGHTS': '1e-9',
    'DAY': '86400e6',
    'TIME_ANCHOR': '20089e0',

    'TRUSTED_ERROR': '1e-10',
    'REFINED_CONDITION': '1e3',
    'PIVOT_MARGIN': '5e5',
    'SLACK_MARGIN': '2e5',
    'INVERSE_MARGIN': '5e4',
    'LOOSEST_ERROR': '1e-5',
    'RIDGE_ERROR': '1e-6',

    'VALUE_CUTTER': '1610612736e0',
    'SLOPE_CUTTER': '9 * pow(2, 54)',
    'LEAST_VARIANCE': '1e-200',
    'MODAL_SHARE': '0.75e0',

    'VALUE_NOISE': '1e-30',
    'LEAST_SQUARES': '1e-130',
    'PERFECT_SHARE': '1e-13',
    'MOMENTS_PERFECT_SHARE': '1e-12',
    'MOMENTS_KNOWN_SHARE': '2.5e-13',
    'RESIDUAL_NOISE': '5e-22',
    'REFINED_GAIN': '1e-14',
    'CANCELLED_SHARE': '1e-11',
    'ESTIMABLE_SHARE': '1e-7',

    'EFFECT_GOAL': '1e-24',
    'EFFECT_FLOOR': '1e-29',
    'MOST_ITERATIONS': '1000',

    'CHANGED_SHARE': '1e-7',
    'CHANGED_FLOOR': '1e-12',
    'FOREIGN_SHARE': '1e-4',
    'FINE_RATIO': '1e3',
    'RANGE_SLACK': '1e-15',
    'LEAST_SHARE': '1e-13',
    'WAVE_NOISE': '1e-11',

    'LARGEST_SQUARES': '1e135',
    'SMALLEST_SQUARES': '1e-100',
    'LARGEST_ERROR_SQUARES': '1e200',
  }) %}
{% endmacro %}
