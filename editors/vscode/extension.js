// Starts `tlawitness lsp` for scripts.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
  const [command, ...args] = vscode.workspace.getConfiguration("tlawitness").get("command", ["tlawitness", "lsp"]);
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.{tla,cfg,part}");
  const options = { documentSelector: [{ scheme: "file", language: "tlawitness" }], synchronize: { fileEvents } };
  const client = new LanguageClient("tlawitness", "TLA+ witness", { command, args }, options);
  context.subscriptions.push(fileEvents, client);
  await client.start();
};
