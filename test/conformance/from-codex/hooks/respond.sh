#!/bin/sh
# Selects a response by the marker words in the payload.
case "$(cat)" in
  *'touch no-reason'*) exit 2 ;;
  *mcp__vane__wind*GUSTS*) echo 'The vane does not measure gusts.' >&2; exit 2 ;;
  *'"last_assistant_message":"NO-TAIL"'*) echo '{"decision":"block","reason":"Add a tail."}' ;;
esac
