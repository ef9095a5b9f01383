// Starts `slotlint server`, which does all the work, and restarts it when asked.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const LANGUAGES = [
  "python",
  "javascript",
  "javascriptreact",
  "typescript",
  "typescriptreact",
  "go",
  "lua",
];

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const outputChannel = window.createOutputChannel("slotlint", { log: true });

  async function restart(): Promise<void> {
    await deactivate();
    const command = workspace.getConfiguration("slotlint").get("path", "slotlint");
    const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));
    client = new LanguageClient(
      "slotlint",
      { command, args: ["server"] },
      { documentSelector, outputChannel },
    );
    try {
      await client.start();
    } catch {
      void window.showErrorMessage(
        `Could not run "${command} server". Install slotlint, or set slotlint.path.`,
      );
    }
  }

  context.subscriptions.push(
    outputChannel,
    commands.registerCommand("slotlint.restart", restart),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("slotlint.path")) await restart();
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.dispose();
}
