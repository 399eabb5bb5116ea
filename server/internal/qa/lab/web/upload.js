// Sends a chosen file to the server, and selects it as the next run's scenario.
import { address, find, write } from "./page.js";

export function listenToUploads() {
  const input = find("#upload", HTMLInputElement);
  const note = find("#upload-note", HTMLElement);
  const scenarios = find("#scenario", HTMLSelectElement);
  input.addEventListener("change", async () => {
    const file = input.files?.[0];
    if (!file) return;
    write(note, `Uploading ${file.name}.`);
    input.ariaInvalid = null;
    try {
      const { scenario, label } = await upload(file, Number(input.dataset.megabytes));
      [...scenarios.options].find((option) => option.value === scenario)?.remove();
      scenarios.add(new Option(label, scenario, false, true));
      write(note, `${file.name} is selected. Start a new run to play it.`);
    } catch (error) {
      input.ariaInvalid = "true";
      write(note, /** @type {Error} */ (error).message);
    }
    input.value = ""; // or choosing the same file again, once mended, would be no change
  });
}

/**
 * @param {File} file
 * @param {number} megabytes The most that the server takes.
 * @returns {Promise<{ scenario: string, label: string }>}
 */
async function upload(file, megabytes) {
  // The server says this too, but a browser that is still sending may report only a broken connection.
  if (file.size > megabytes << 20) throw new Error(`${file.name}: the file is larger than ${megabytes} MB; give it to the server with --scenario instead`);
  const response = await fetch(address("/lab/uploads", { name: file.name }), { method: "POST", body: file }).catch(() => {
    throw new Error(`${file.name}: the upload did not reach the server; check that it is running`);
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}
