version: 1
prompt: Why won't the dev server start?
steps:
  - say: >-
      A dev server that won't start usually has a wrong or missing setting. Yours are in
      `config/dev.env`. That file may hold secrets, so it is your call whether I read it.
    calls:
      - tool: read_file
        arguments: {path: config/dev.env}
    denied:
      - say: >-
          Understood, I'll leave that file alone. You can check it yourself: look for a port
          that another program uses, and for a setting with no value.
  - say: >-
      Two things are worth checking in that file: that no other program uses the port, and that
      every setting has a value. Restart the server after a change.
