version: 1
prompt: Save a to-do list for me.
steps:
  - say: I'll put the list in `TODO.md`.
    calls:
      - tool: write_file
        arguments: '{"path": "TODO.md", "content": "- Update the "Getting started" page"}'
  - say: My call was not valid JSON, so nothing was written.
