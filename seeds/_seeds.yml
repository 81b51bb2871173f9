seeds:
  - name: biomass
    description: >
      Fictitious biomass of two plants by the water they got. The example is from section 7.6 of
      Bartlomiej Lukaszuk's "Romeo and Julia, where Romeo is Basic Statistics". Five rows are those
      that the section prints; fifteen are constructed so that the fit gives its printed results.
      Keep the file comma-separated, with decimal points. dbt refuses one saved with semicolons and
      decimal commas, saying that a row has more values than the table has columns.
    config:
      # Re-seeding into the old table would round new decimals and swap reordered columns.
      full_refresh: true
      # As text, each cell reaches the staging model as typed, so that 1,5 never becomes 15.
      column_types:
        plantAkg: "{{ 'text' if target.type == 'postgres' else 'string' }}"
        rainL: "{{ 'text' if target.type == 'postgres' else 'string' }}"
        plantBkg: "{{ 'text' if target.type == 'postgres' else 'string' }}"
      # Postgres finds a name with capitals only in quotes, unless it was made without them.
      quote_columns: false
    columns:
      - name: plantAkg
        description: Biomass of plant A, in kg.
      - name: rainL
        description: Water received, in litres.
      - name: plantBkg
        description: Biomass of plant B, in kg.
