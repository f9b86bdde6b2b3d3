# Exports a variable that the hook itself has, and appends $1 to a list that another hook also extends.
cat >> "${CLAUDE_ENV_FILE:-/dev/null}" <<SCRIPT
export CLAUDE_PLUGIN_ROOT='$CLAUDE_PLUGIN_ROOT'
export BEARINGS="\$BEARINGS $1"
SCRIPT
