version: 1
prompt: How do approvals work?
steps:
  - say: |
      ## How approvals work

      When I want to use a tool, I can only **propose** it. You see exactly what it would do, and
      nothing that needs your answer runs until you give it.

      1. Read the call. Every argument is there in full.
      2. Choose *Deny* or *Allow*. Escape also denies.
      3. Open the line in the transcript to see what came of it.

      | Effect | Example | Asks first |
      |---|---|---|
      | Reads | `search_docs` | Only if the tool says so |
      | Changes | `write_file` | Yes |
      | Sends, deletes or spends | `refund` | Yes, whatever the settings |

      To see how it holds up when the stream stutters, start the server like this:

      ```sh
      yourcall serve --scenario three-tools --jitter chaos --seed 7
      ```

      > Silence is never a yes. If you do not answer, nothing runs.

      The question follows the [modal dialog pattern](https://www.w3.org/WAI/ARIA/apg/patterns/dialog-modal/).
