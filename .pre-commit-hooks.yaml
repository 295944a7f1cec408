- id: golf-check
  name: golf check
  description: Runs every solution on its cases, and holds it to its budget.
  entry: .ci/pre-commit check
  language: script
  files: (^|/)(golf|solutions|tasks)/
  types: [file]
  pass_filenames: false
