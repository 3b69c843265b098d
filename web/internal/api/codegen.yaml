package: api
output: requests.gen.go
generate:
  models: true
output-options:
  prefer-skip-optional-pointer: true
  overlay:
    path: codegen_overlay.yaml
additional-imports:
  - package: github.com/oxbow/oxbow/jobs
  - package: github.com/oxbow/oxbow/web/console
