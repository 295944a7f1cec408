- id: golf-check
  name: golf check
  description: Runs every solution on its cases, and holds it to its budget.
  entry: golf check
  language: rust
  files: (^|/)(golf|solutions|tasks)/
  types: [file]
  pass_filenames: false
