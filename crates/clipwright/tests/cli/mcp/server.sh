# An MCP server with a handshake and plenty of faults. It notes each start and each call in its folder.
echo $$ >>starts
if [ -e broken ]; then
  echo "no licence for $SHOP_KEY" >&2
  exit 1
fi
answer() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
say() { answer '"result":{"content":[{"type":"text","text":"'"$1"'"}]}'; }
tool() { printf '{"name":"%s","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":%s}}' "$1" "$2"; }
if [ -e announces ]; then
  until [ -e grown ]; do sleep 0.05; done && echo '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}' && touch told &
fi
while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
  case $line in *tools/call*) echo "$line" >>calls ;; esac
  case $line in
  *'"initialize"'*)
    answer '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}'
    ;;
  *tools/list*)
    tools="$(tool env.show true),$(tool hang false),$(tool crash false),$(tool flood false)"
    [ -e grown ] && tools="$tools,$(tool extra false)"
    answer '"result":{"tools":['"$tools"']}'
    ;;
  *'"env.show"'*) say "key $SHOP_KEY, other ${OPENAI_API_KEY:-unset}" ;;
  *'"extra"'*) rm grown && say gone ;;
  *'"flood"'*) say "$(printf '%05000d' 0)" ;;
  *'"crash"'*) echo "out of tea" >&2 && exit 1 ;;
  *'"hang"'* | *notifications/*) ;;
  *) answer '"error":{"code":-32601,"message":"no such method"}' ;;
  esac
done
# It outstays its input, so only being killed ends it.
exec sleep 600
