# Sourced after e2e.bash by scripts that expect a root. The finding's JSON is in `out`.

# Where the tracer cannot run, ends the test: there must be a reason and no root.
needs_tracer() {
    if [[ ! -e $BIN/retick-tracer.so ]]; then
        json '[.root, (.no_root_reason | type)]' '[null,"string"]'
        exit 0
    fi
}

# lines_marked FILE MARK: the numbers of its lines that have the mark, as a JSON array.
lines_marked() {
    grep -n -- "$2" "$1" | cut -d: -f1 | jq -sc .
}

# leads_to FILE [MARK]: a line with the mark, by default ORIGIN, is the root or a step of the chain.
leads_to() {
    needs_tracer
    json "[(.root, .chain[]).stack[0] | select(.file | endswith(\"${1##*/}\")) | .line]
          | any(IN($(lines_marked "$1" "${2:-ORIGIN}")[]))" true
    json '[.root != null, .no_root_reason, (.chain | length <= 12)]' '[true,null,true]'
}

# root_is KIND FILE MARK: the search is sure of that line.
root_is() {
    needs_tracer
    json '[.root.kind, .root.sure]' "[\"$1\",true]"
    json '[.root.stack[0].line]' "$(lines_marked "$2" "$3")"
}
