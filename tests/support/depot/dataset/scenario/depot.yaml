world_state:
  depot:
    sources:
      - {name: Holds.md, snippets: [A parcel may be held for seven days.]}
      - {name: Damage.md, snippets: [Photograph a crushed box before it is opened.]}
    data_patch:
      depot_parcels: [{id: P1, shelf: A}]
tools:
  - name: hold_parcel
  - name: depot_search_policy
  - name: __reserved__geteffects
bot_instructions: You run a parcel depot.
