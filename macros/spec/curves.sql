{#-
  A curve turns one number or time into several columns. Its constants are given, so it needs no look at the data.

  Returns {columns, options, landmark, needs_time}: the columns (terms.sql), straight one first; the options as they
  were given; a constant near which its values will be, or none; and whether it was written in dates or spans of time.
-#}
{% macro _curve(verb, name, options) %}
  {% set argument = "curves['" ~ name ~ "']" %}
  {% set keys = ['degree', 'center', 'knots', 'bends', 'cycles'] %}
  {% set given = options | list if options is mapping else [] %}
  {% for is_fault, remedy in [
    (not given or given | reject('in', keys) | list, 'Give one of ' ~ keys | join(', ') ~ ", as in {'degree': 2}."),
    (given | select('in', ['degree', 'knots', 'bends']) | list | length > 1,
      'Choose one of degree, knots and bends. Only cycles goes with another.'),
    ('center' in given and 'degree' not in given, "A center needs a degree. For a straight line, add 'degree': 1."),
    ('degree' in given and not dbt_ols._is_whole(options.degree, 1, 10),
      'The degree is a whole number from 1 to 10. For more freedom, use knots.'),
  ] if is_fault %}
    {% do dbt_ols._refuse(verb, argument, options, remedy) %}
  {% endfor %}

  {% set centres = dbt_ols._points(verb, argument, options, 'center', 1) %}
  {% set bends = dbt_ols._points(verb, argument, options, 'bends', 1) %}
  {% set knots = dbt_ols._points(verb, argument, options, 'knots', 3) %}
  {% set periods = dbt_ols._periods(verb, argument, options) %}
  {% set centre = centres[0].number if centres else (none if 'degree' in given else 0.0) %}

  {% set columns = [dbt_ols._column(name, 'line', [centre])] %}
  {% for power in range(2, options.get('degree', 1) | int + 1) %}
    {% do columns.append(dbt_ols._column(name ~ '^' ~ power, 'power', [centre, power])) %}
  {% endfor %}
  {% for bend in bends %}
    {% do columns.append(dbt_ols._column(name ~ '>' ~ bend.label, 'bend', [bend.number])) %}
  {% endfor %}
  {% for before, knot, after in zip(knots, knots[1:], knots[2:]) %}
    {% set constants = [before.number, knot.number, after.number] %}
    {% do columns.append(dbt_ols._column(name ~ '~' ~ knot.label, 'spline', constants)) %}
  {% endfor %}
  {% for period in periods %}
    {% for harmonic in range(1, period.pairs + 1) %}
      {% set angle = '(' ~ (harmonic ~ '*' if harmonic > 1 else '') ~ name ~ '/' ~ period.label ~ ')' %}
      {% for kind in ['sin', 'cos'] %}
        {% do columns.append(dbt_ols._column(kind ~ angle, kind, [period.length, harmonic, period.scale])) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}

  {% set points = centres + bends + knots %}
  {% do return({
    'columns': columns, 'options': options, 'landmark': points[0].number if points else none,
    'needs_time': (points + periods) | selectattr('is_time') | list | length > 0,
  }) %}
{% endmacro %}


{#- The option `key` as a list of at least `fewest` rising `_point`s. It is empty if the option is not given. -#}
{% macro _points(verb, argument, options, key, fewest) %}
  {% if key not in options %}
    {% do return([]) %}
  {% endif %}
  {% set value = options[key] %}
  {% set is_list = key != 'center' and value is iterable and value is not string and value is not mapping %}
  {% set points = [] %}
  {% for one in (value if is_list else [value]) %}
    {% set point = dbt_ols._point(one) %}
    {% if point is none %}
      {% set remedy = "use numbers without quotes, or times such as '2025-06-01' or '2025-06-01 09:30'." %}
      {% do dbt_ols._refuse(verb, argument, options, 'For ' ~ key ~ ', ' ~ remedy) %}
    {% elif points and point.number <= points[-1].number %}
      {% set fault = point.label ~ ' follows ' ~ points[-1].label ~ '.' %}
      {% do dbt_ols._refuse(verb, argument, options, 'List the ' ~ key ~ ' in rising order, each once: ' ~ fault) %}
    {% endif %}
    {% do points.append(point) %}
  {% endfor %}
  {% if points | length < fewest %}
    {% set remedy = 'Give at least three knots: one near each end of the data, and one or more between.'
      if key == 'knots' else 'Give at least one point, or leave out ' ~ key ~ '.' %}
    {% do dbt_ols._refuse(verb, argument, options, remedy) %}
  {% endif %}
  {% do return(points) %}
{% endmacro %}


{#-
  A number, a date or a timestamp, as {number, label, is_time}. Anything else gives none.
  A time counts in days since 1970-01-01 UTC, and is rounded just as one in the data is.
-#}
{% macro _point(value) %}
  {% if dbt_ols._is_number(value) %}
    {% do return({'number': value | float, 'label': dbt_ols._labels([value])[0], 'is_time': false}
      if value | abs <= 1e60 else none) %}
  {% endif %}
  {% set clock = '(?:[ T]([01][0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9](?:[.][0-9]+)?))?)?' %}
  {% set zone = '(?: ?(?:Z|UTC|([-+])([01][0-9]):?([0-5][0-9])?))?' %}
  {% set text = value | string | trim %}
  {% set time = modules.re.match('([0-9]{4})-(0[1-9]|1[0-2])-(0[1-9]|[1-3][0-9])' ~ clock ~ zone ~ '$', text) %}
  {% if not time %}
    {% do return(none) %}
  {% endif %}
  {% set parts = [] %}
  {% for n in [1, 2, 3, 4, 5, 8, 9] %}
    {% do parts.append((time.group(n) or '0') | float | int) %}
  {% endfor %}
  {% set year, month, day, hour, minute, zone_hour, zone_minute = parts %}
  {% set days = dbt_ols._first_of_month(year, month) + day - 1 %}
  {% if days >= dbt_ols._first_of_month(year, month + 1) %}
    {% do return(none) %}
  {% endif %}
  {% set ahead = (zone_hour * 60 + zone_minute) * (-1 if time.group(7) == '-' else 1) %}
  {% set micros = (days * 1440 + hour * 60 + minute - ahead) * 60000000
    + ((time.group(6) or '0') | float * 1000000) | round | int %}
  {% do return({'number': micros | float / 86400000000.0, 'label': text, 'is_time': true}) %}
{% endmacro %}


{#- The days from 1970-01-01 to a month, from 1 to 13. Years are counted from March, so that leap days come last. -#}
{% macro _first_of_month(year, month) %}
  {% set years, months = (year, month - 3) if month > 2 else (year - 1, month + 9) %}
  {% do return(365 * years + years // 4 - years // 100 + years // 400 + (153 * months + 2) // 5 - 719468) %}
{% endmacro %}


{#-
  The option `cycles` as a list of {length, scale, pairs, label, is_time}, shortest first. A period is length / scale.
  One that is counted in seconds keeps a whole length, since a DOUBLE of days would not repeat exactly.
-#}
{% macro _periods(verb, argument, options) %}
  {% set cycles = options.get('cycles', {}) %}
  {% set remedy = "Map each period to its number of sine and cosine pairs, from 1 to 24, as in"
    ~ " {'cycles': {'1 year': 3}}. A period is a number above 0, or text such as '7 days'." %}
  {% if cycles is not mapping or ('cycles' in options and not cycles) %}
    {% do dbt_ols._refuse(verb, argument, options, remedy) %}
  {% endif %}

  {% set periods = [] %}
  {% for given, pairs in cycles.items() %}
    {% set text = given | string | trim %}
    {% set number = dbt_ols._spelt_number(text) %}
    {% if not dbt_ols._is_whole(pairs, 1, 24) or (number is not none and number <= 0) %}
      {% do dbt_ols._refuse(verb, argument, options, remedy) %}
    {% endif %}
    {% set span = {'size': number, 'unit': 'step'} if number else dbt_ols._span(verb, argument ~ "['cycles']", text) %}
    {% set length = span.size * (365.25 / 12 if span.unit == 'month' else 1.0) %}
    {% set scale = 86400 if span.unit == 'second' else 1 %}
    {% do periods.append({
      'length': length, 'scale': scale, 'size': length / scale, 'pairs': pairs | int, 'is_time': not number,
      'label': dbt_ols._labels([number])[0] if number else text,
    }) %}
  {% endfor %}
  {% do return(periods | sort(attribute='size') | list) %}
{% endmacro %}
