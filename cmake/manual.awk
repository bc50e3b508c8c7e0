# Prints a program's man page, made from its --help and that of each of its commands, and so from the tables of
# flags. The environment has NAME, SUMMARY, VERSION, PROGRAM (its path) and, in a cross-build, EMULATOR.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    # troff would make typographic signs of these, which no shell understands.
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    gsub(/~/, "\\(ti", text)
    gsub(/\^/, "\\(ha", text)
    return "\\&" text
}

# Changes between "text", "item" (a flag or a command), "verbatim", and "" for none.
function enter(kind) {
    if (kind == block)
        return
    if (block == "verbatim")
        print ".fi"
    if (kind == "text" || kind == "verbatim")
        printf "%s", has_heading ? "" : ".PP\n"
    if (kind == "verbatim")
        print ".nf"
    has_heading = 0
    block = kind
}

function heading(macro, title) {
    enter("")
    print macro " " title
    has_heading = 1
}

function item(line,    gap) {
    enter("item")
    gap = index(line "  ", "  ")
    print ".TP\n\\fB" escaped(substr(line, 1, gap - 1)) "\\fR"
    line = substr(line, gap)
    sub(/^ +/, "", line)
    if (line != "")
        print escaped(line)
}

function page_of(command,    help, line, bare, list) {
    help = ENVIRON["EMULATOR"] " \"$PROGRAM\" " command " --help"
    while ((help | getline line) > 0) {
        bare = line
        sub(/^(usage:)? +/, "", bare)
        if (line == "") {
            enter("")
        } else if (block == "" && line ~ /^[A-Z][^.]*:$/) {
            list = substr(line, 1, length(line) - 1)
            if (command == "")
                heading(".SH", list == "Usage" ? "SYNOPSIS" : toupper(list))
            else
                heading(".SS", list)
        } else if (line ~ /^  -/ || (list == "Commands" && line ~ /^  [a-z]/)) {
            item(bare)
            if (list == "Commands")
                commands[++command_count] = substr(bare, 1, index(bare, " ") - 1)
        } else {
            if (command == "" && !has_begun)
                heading(".SH", line ~ /^usage:/ ? "SYNOPSIS" : "DESCRIPTION")
            if (block != "item" || line !~ /^   /)
                enter(bare == line ? "text" : "verbatim")
            print escaped(bare)
        }
        has_begun = 1
    }
    if (close(help) != 0)
        exit 1
}

BEGIN {
    name = ENVIRON["NAME"]
    print ".TH " toupper(name) " 1 \"\" \"Cairn " ENVIRON["VERSION"] "\" \"Cairn Manual\"\n.nh\n.ad l"
    print ".SH NAME\n" name " \\- " ENVIRON["SUMMARY"]
    page_of("")
    for (i = 1; i <= command_count; i++) {
        heading(".SH", toupper(name " " commands[i]))
        page_of(commands[i])
    }
    heading(".SH", "SEE ALSO")
    count = split("asys cairn msaicerr msprof", programs)
    for (i = 1; i <= count; i++)
        if (programs[i] != name)
            print ".BR " programs[i] " (1)" (++named < count - 1 ? "," : "")
}
