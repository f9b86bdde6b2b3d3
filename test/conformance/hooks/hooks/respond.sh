#!/bin/sh
# respond.sh EVENT: selects a response by the marker words in the payload.
event=$1
print_output() { printf '{%s"hookSpecificOutput":{"hookEventName":"%s",%s}}' "$2" "$event" "$1"; }
case "$event $(cat)" in
  UserPromptSubmit*'"prompt":"/hook-kit:say this"'*) echo TYPED-COMMAND-NOTE ;;
  # 12,000 bytes in 4,000 characters, around a marker that a host's truncation would remove.
  UserPromptSubmit*ELABORATE*) node -p '["潮".repeat(2000), "MIDDLE-NOTE", "汐".repeat(2000)].join("\n")' ;;
  UserPromptSubmit*'"prompt":"TRACKED-PROMPT"'*) echo '"TRACKED-PROMPT"' >>"$CLAUDE_PROJECT_DIR/prompt.log" ;;
  UserPromptSubmit*TRACKED-*) echo 'another prompt' >>"$CLAUDE_PROJECT_DIR/prompt.log" ;;
  UserPromptSubmit*REFUSE*) echo PROMPT-REASON >&2; exit 2 ;;
  UserPromptSubmit*ANNOTATE*) print_output '"additionalContext":"PROMPT-NOTE"' '"systemMessage":"USER-MESSAGE",' ;;
  PreToolUse*REWRITE*) print_output '"updatedInput":{"command":"echo rewritten-$((6*7))"},"additionalContext":"PRE-NOTE"' ;;
  PreToolUse*CONFIRM*) print_output '"permissionDecision":"ask","permissionDecisionReason":"ASK-REASON"' ;;
  PreToolUse*'touch no-stderr'*) print_output '"permissionDecision":"ask"'; exit 2 ;;
  PreToolUse*'"file_path":"'*/private/diary.txt*) echo 'The diary is private.' >&2; exit 2 ;;
  PreToolUse*'"command":"rm frozen.txt'*) echo 'Bash may not touch a frozen file.' >&2; exit 2 ;;
  PreToolUse*'touch vault'*)
    print_output '"permissionDecision":"deny","permissionDecisionReason":"The vault is shut."' \
      '"continue":false,"stopReason":"Stopped at the vault.",'
    exit 2 ;;
  PostToolUseFailure*'"file_path":"'"$CLAUDE_PROJECT_DIR"/missing.txt*) print_output '"additionalContext":"FAILURE-NOTE"' ;;
  PostToolUse*mcp__plugin_hook-kit_db__peek*) echo MCP-FEEDBACK >&2; exit 2 ;;
  PostToolUse*REVIEW*) echo SHELL-FEEDBACK >&2; exit 2 ;;
  PostToolUse*'touch alarm'*) echo '{"continue":false}'; exit 2 ;;
  PostToolUse*'touch siren'*) echo '{"continue":false,"stopReason":"Stopped at the siren."}' ;;
  SubagentStart*) print_output '"additionalContext":"<note>SUBAGENT-NOTE</note>"' ;;
  SubagentStop*FIRST-DRAFT*) echo SUBAGENT-REASON >&2; exit 2 ;;
esac
