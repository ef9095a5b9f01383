- id: slotlint
  name: slotlint
  description: Find Redis Cluster key faults
  language: rust
  entry: slotlint check
  # A pattern rather than `types`, which does not know .mts and .cts.
  files: \.(py|[cm]?[jt]s|[jt]sx|go|lua)$
  # Each run reads the whole project on every core, so one run is enough.
  require_serial: true
