select * from {{ dbt_ols.predict(ref('biomass_fit'), ref('watering_plans')) }}
