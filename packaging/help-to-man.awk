# Turns a program's --help, followed by that of each subcommand, into a man page.
# Usage: awk -v name=PROGRAM -v purpose=PHRASE -v version=V -f packaging/help-to-man.awk

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "", text)
    return "\\&" text
}

function leave_literal() {
    if (literal) {
        print ".fi"
    }
    literal = 0
}

function section(title) {
    leave_literal()
    print ".SH " toupper(title)
    fresh = 1
    gap = 0
}

function put_literal(text) {
    if (!literal) {
        print (fresh ? "" : ".PP\n") ".nf"
    }
    sub(/^ +/, "", text)
    print roff(text)
    literal = 1
}

BEGIN {
    print ".TH " toupper(name) " 1 \"\" \"retick " version "\" \"User Commands\""
    print ".SH NAME\n" name " \\- " purpose
}

/^$/ {
    gap = 1
    next
}

/^[Uu]sage: / {
    section(usages++ ? $3 : "synopsis")
    put_literal(substr($0, length("usage: ") + 1))
    in_synopsis = usages == 1
    fresh = 0
    next
}

in_synopsis && gap {
    section("description")
    in_synopsis = 0
}

/^[A-Z][a-z]*:$/ {
    section(substr($0, 1, length($0) - 1))
    next
}

{
    text = $0
    sub(/^ +/, "", text)
    if (/^ / && index(text, name " ") == 1) {  # a command line
        put_literal(text)
    } else if (/^  / && !/^       / && match(text, /  +/)) {  # a term and its meaning
        leave_literal()
        print ".TP\n.B " roff(substr(text, 1, RSTART - 1))
        print roff(substr(text, RSTART + RLENGTH))
    } else {
        leave_literal()
        if (!fresh && (gap || /^ /)) {
            print gap ? ".PP" : ".br"
        }
        print roff(text)
    }
    fresh = gap = 0
}

END {
    section("see also")
    print ".BR retick (1)"
}
