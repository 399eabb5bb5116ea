version: 1
prompt: Summarise the project and its changelog.
steps:
  - say: I'll read the README and the changelog, then save a summary.
    calls:
      - tool: read_file
        arguments: {path: README.md}
      - tool: read_file
        arguments: {path: CHANGELOG.md}
      - tool: write_file
        arguments:
          path: SUMMARY.md
          content: |
            # Summary

            See README.md for what the project is, and CHANGELOG.md for what changed.
    denied:
      - say: Understood. I'll stop there. Tell me which files I may use.
  - say: The lines above show how far I got. If the changelog has another name, tell me which.
