// CopilotKit's CopilotChat with useHumanInTheLoop, as in that hook's reference. The library leaves the
// prompt's markup to the app. The page talks to an AG-UI agent directly, with no runtime between.
import { CopilotChat, CopilotKitProvider, HttpAgent, useHumanInTheLoop } from "@copilotkit/react-core/v2";
import "@copilotkit/react-core/v2/styles.css";
import { createRoot } from "react-dom/client";
import { z } from "zod";

const agents = { default: new HttpAgent({ url: "/agent" }) };

function Chat() {
  useHumanInTheLoop({
    name: "delete_files",
    description: "Deletes a folder, once the person agrees",
    parameters: z.object({ path: z.string() }),
    render: ({ args, respond }) => respond && (
      <div>
        <p>Delete {args.path}?</p>
        <button onClick={() => respond({ approved: true })}>Approve</button>
        <button onClick={() => respond({ approved: false })}>Deny</button>
      </div>
    ),
  });
  return <CopilotChat />;
}

createRoot(document.querySelector("[data-api]")).render(
  <CopilotKitProvider agents__unsafe_dev_only={agents} enableInspector={false}><div style={{ height: 700 }}><Chat /></div></CopilotKitProvider>,
);
