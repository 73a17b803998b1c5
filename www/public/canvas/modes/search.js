/** The plainest mode, which adds nothing to the shell's list of matches. */
export class SearchMode {
  labels = { tab: "Search", title: "Draw a face", hint: "The closest photos appear after every stroke." };
}
