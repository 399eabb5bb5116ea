version: 1
prompt: Clean the build and write up some notes.
steps:
  - say: I'll check what the docs say about the build first.
    calls:
      - tool: search_docs
        arguments: {query: build}
  - calls:
      - tool: read_file
        arguments: {path: package.json}
      - tool: run_command
        arguments: {cmd: rm -rf build}
      - tool: write_file
        arguments:
          path: NOTES.md
          content: |
            # Notes

            - The build folder holds generated files only.
            - To start afresh, delete it and build again.
    denied:
      - say: Understood. I won't ask for that again. Tell me what you would like instead.
  - say: That is all I had planned. Each line above opens to show the call and what came of it.
