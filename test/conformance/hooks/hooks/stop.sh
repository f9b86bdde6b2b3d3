# Starts Node.js only after a marker response, since this hook runs in every turn of every scenario.
input=$(cat)
case $input in
  *LOG-USAGE*) printf %s "$input" | node "$CLAUDE_PLUGIN_ROOT/hooks/usage.mjs" ;;
  *NO-SUMMARY* | *NO-CONTEXT*) printf %s "$input" | node "$CLAUDE_PLUGIN_ROOT/hooks/stop.mjs" ;;
esac
