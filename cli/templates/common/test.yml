name: test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Installs this release of xgkick, runs `xgkick test` and keeps the report.
      # The release is pinned so that a new one cannot change your pictures unasked.
      - uses: {{repository}}/action@v{{version}}
