#!/bin/sh
# Runs TLC on the modules of this artifact, and compares what it reports with expected.tsv.
#
# Usage: ./run.sh [TIER | WITNESS]      Without an argument, everything is run.
#
#   TLA2TOOLS   the TLC jar, or a classpath (default: lib/tla2tools.jar)
#   JAVA_OPTS   further options for Java, such as -Xmx8g
#   LOGS        a folder in which to keep TLC's output (default: kept only after a difference)
#
# Exit status: 0 all as expected, 1 a difference, 2 bad usage, 3 Java or TLC is missing.
set -euf

refuse() {
    printf 'run.sh: %s\n' "$2" >&2
    exit "$1"
}

absolute() {
    case $1 in
    /* | [A-Za-z]:*) printf '%s' "$1" ;;
    *) printf '%s/%s' "$PWD" "$1" ;;
    esac
}

[ $# -le 1 ] || refuse 2 'usage: ./run.sh [TIER | WITNESS]'
wanted=${1-all}
case $wanted in -h | --help)
    sed -n '2,10s/^# \{0,1\}//p' "$0"
    exit 0
    ;;
esac
root=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
tab=$(printf '\t')
case $(uname) in MINGW* | MSYS* | CYGWIN*) separator=';' ;; *) separator=':' ;; esac

work=$(mktemp -d)
work=$(absolute "$work")
keep=''
trap '[ -n "$keep" ] || rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

[ -f "$root/expected.tsv" ] || refuse 1 'expected.tsv is missing'
WANTED=$wanted awk -F "$tab" 'NR > 1 && (ENVIRON["WANTED"] == "all" || ENVIRON["WANTED"] == $1 || ENVIRON["WANTED"] == $2)' \
    "$root/expected.tsv" >"$work/checks"
if [ ! -s "$work/checks" ]; then
    choices=$(awk -F "$tab" 'NR > 1 && !seen[$2]++ { printf "\n  tier %s: %s", $1, $2 }' "$root/expected.tsv")
    refuse 2 "there is nothing to run in '$wanted'. The witnesses are:$choices"
fi

java=$(command -v java) || java=${JAVA_HOME:-/nonexistent}/bin/java
java=$(absolute "$java")
[ -x "$java" ] || refuse 3 'Java was not found on PATH or under JAVA_HOME. Install Java 11 or later.'

named=${TLA2TOOLS-}
for jar in "$root/lib/tla2tools.jar" "$root/tla2tools.jar"; do
    if [ -z "$named" ] && [ -f "$jar" ]; then named=$jar; fi
done
named=${named:-${TLAWITNESS_TLC:-${CLASSPATH-}}}
[ -n "$named" ] || refuse 3 'TLC was not found. Put tla2tools.jar into lib/, or name it in TLA2TOOLS; see README.md.'
classpath=''
IFS=$separator
for entry in $named; do
    [ -e "${entry%\*}" ] || refuse 3 "TLC was not found: there is no $entry"
    classpath=${classpath:+$classpath$separator}$(absolute "$entry")
done
unset IFS

logs=$(absolute "${LOGS:-$work/logs}")
# TLC reads this file to learn that it must send no statistics.
mkdir -p "$logs" "$work/.tlaplus"
echo NO_STATISTICS >"$work/.tlaplus/esc.txt"

differences=0
cd "$root"
grep -E '  (expected\.tsv$|(lib|models|sources|specs|witnesses)/)' SHA256SUMS >"$work/sums" || refuse 1 'SHA256SUMS is damaged'
if command -v sha256sum >/dev/null; then
    sha256sum -c "$work/sums" >"$work/compared" 2>&1 || differences=1
elif command -v shasum >/dev/null; then
    shasum -a 256 -c "$work/sums" >"$work/compared" 2>&1 || differences=1
else
    echo 'There is neither sha256sum nor shasum, so the files are not compared with SHA256SUMS.'
fi
if [ "$differences" -ne 0 ]; then
    echo 'DIFFERS  these files are not the ones that were published:'
    sed -e '/: OK$/d' -e 's/^/           /' "$work/compared"
fi

# TLC's exit status does not tell a pass from a failure, so its messages are read.
# shellcheck disable=SC2016
summary='
    { sub(/\r$/, "") }
    /^@!@!@STARTMSG / { split($2, head, ":"); code = head[1]; is_error = head[2] == 1 || head[2] == 2; line = 0; next }
    /^@!@!@ENDMSG / { code = ""; next }
    code == "" { next }
    { line++ }
    code ~ /^(2107|2108|2110|2112)$/ && line == 1 && broken == "" { broken = code == 2112 ? $3 : $2 }
    code == 2116 && broken == "" { broken = "liveness" }
    code ~ /^(2107|2108|2217)$/ && $1 == "/\\" && $2 == counter && $3 == "=" { step = $4 }
    is_error && code !~ /^(2107|2108|2110|2112|2116|2121|2264)$/ && failure == "" { failure = $0 }
    code == 2199 { gsub(/,/, ""); states = $4 }
    code == 2186 { finished = 1 }
    END {
        if (failure != "") print "error\t-\t-\t" failure
        else if (broken != "") print "violation\t" (step == "" ? "-" : step) "\t-\t" broken
        else if (finished) print "clean\t-\t" (states == "" ? "-" : states) "\t-"
        else print "error\t-\t-\tTLC did not finish"
    }'

# Arguments: outcome, step, states, name.
in_words() {
    case $1 in
    clean) printf 'no error' ;;
    violation) printf '%s is violated' "$4" ;;
    *) printf 'an error: %s' "$4" ;;
    esac
    [ "$2" = - ] || printf ' at step %s' "$2"
    [ "$3" = - ] || printf ' in %s distinct states' "$3"
}

total=0
failed=0
while IFS=$tab read -r _ witness claim outcome names step states counter module config folders jars options flags <&3; do
    total=$((total + 1))
    log=$logs/$witness.${config%.cfg}.log
    started=$(date +%s)
    mkdir "$work/$total"
    # The options are lists of words.
    # shellcheck disable=SC2086
    (cd "models/$witness" && LC_ALL=C.UTF-8 "$java" $options -Xss256m -Dfile.encoding=UTF-8 -Duser.language=en \
        "-Duser.home=$work" "-Djava.io.tmpdir=$work/$total" -Dtlc2.tool.impl.Tool.cdot=true ${JAVA_OPTS-} \
        "-DTLA-Library=$(echo "$folders" | tr : "$separator")" -cp "$classpath$separator$(echo "$jars" | tr : "$separator")" \
        tlc2.TLC -tool -metadir "$work/$total/states" $flags -config "$config" "$module") >"$log" 2>&1 </dev/null || true
    rm -rf "${work:?}/$total"
    if grep -q 'Could not find or load main class' "$log"; then refuse 3 "there is no TLC in $classpath"; fi
    awk -v counter="$counter" "$summary" "$log" >"$work/found"
    IFS=$tab read -r found_outcome found_step found_states found_name <"$work/found"
    [ "$step" != - ] || found_step=-
    [ "$states" != - ] || found_states=-
    found=$(in_words "$found_outcome" "$found_step" "$found_states" "$found_name")
    case " $names " in *" $found_name "*) name=$found_name ;; *) name=${names%% *} ;; esac
    expected=$(in_words "$outcome" "$step" "$states" "$name")
    if [ "$found" = "$expected" ]; then
        printf 'ok       %s: %s (TLC: %s; %s s)\n' "$witness" "$claim" "$found" $(($(date +%s) - started))
    else
        failed=$((failed + 1))
        [ -n "${LOGS-}" ] || keep=yes
        printf 'DIFFERS  %s: %s\n           expected: %s\n           found:    %s\n           log:      %s\n' \
            "$witness" "$claim" "$expected" "$found" "$log"
        [ "$found_outcome" != error ] || echo '           README.md names the versions of Java and TLC that are needed.'
    fi
done 3<"$work/checks"

if [ "$failed" -eq 0 ] && [ "$differences" -eq 0 ]; then
    printf 'PASS: %s of %s checks are as expected\n' "$total" "$total"
else
    printf 'FAIL: %s of %s checks are as expected' $((total - failed)) "$total"
    [ "$differences" -eq 0 ] || printf ', and files have changed'
    echo
    exit 1
fi
