-- An effect before the start says that the other stores are no fair comparison.
{{ config(severity='warn') }}

select * from {{ ref('card_effect') }}
where phase = 'before' and (p_value >= 0.01) is not true
