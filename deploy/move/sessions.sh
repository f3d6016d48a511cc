# shellcheck shell=bash
# Connections for move.sh. Each session is one psql that stays open, so no login falls into the pause.

declare -A session_in session_out session_pid
pipes=$(mktemp -d)
readonly END_OF_ANSWER=end-of-answer

# Seconds to wait for an answer, or empty for as long as it takes.
patience=

# The guard spares a name that contains "migrat".
export PGAPPNAME='dibs-move (migration)' PGCONNECT_TIMEOUT=${PGCONNECT_TIMEOUT:-10}

fail() {
  echo "move.sh: $*" >&2
  exit 1
}

# Becomes the program, with the URL's password in its environment: anybody can read a command line.
exec_on() {
  local url=$1 program=$2
  shift 2
  if [[ $url =~ ^([a-z]+://[^:/@]*):([^/@]*)(@.*)$ ]]; then
    local password=${BASH_REMATCH[2]//\\/\\\\}
    url=${BASH_REMATCH[1]}${BASH_REMATCH[3]}
    printf -v PGPASSWORD %b "${password//%/\\x}"
    export PGPASSWORD
  fi
  exec "$program" --no-password --dbname="$url" "$@"
}

# open_session NAME URL
open_session() {
  local to from
  rm -f "$pipes/$1".{in,out}
  mkfifo "$pipes/$1".{in,out}
  exec_on "$2" psql --no-psqlrc --quiet --no-align --tuples-only --set=ON_ERROR_STOP=1 --set=SHOW_CONTEXT=never \
    <"$pipes/$1.in" >"$pipes/$1.out" &
  session_pid[$1]=$!
  exec {to}>"$pipes/$1.in" {from}<"$pipes/$1.out"
  session_in[$1]=$to
  session_out[$1]=$from
  # Both servers must write a value as the same text, whatever their own settings are.
  run "$1" "select set_config(name, '0', false) from pg_settings where name = 'transaction_timeout';
    set default_transaction_read_only = off; set default_transaction_isolation = 'read committed';
    set statement_timeout = 0; set lock_timeout = 0; set idle_in_transaction_session_timeout = 0;
    set idle_session_timeout = 0; set synchronous_commit = on; set client_min_messages = warning;
    set client_encoding = UTF8; set standard_conforming_strings = on; set search_path = pg_catalog; set jit = off;
    set timezone = UTC; set datestyle = ISO; set intervalstyle = postgres; set extra_float_digits = 3;
    set bytea_output = hex; set lc_monetary = 'C'"
}

close_sessions() {
  kill "${session_pid[@]}" 2>/dev/null || true
  session_pid=()
}

# send NAME SQL, and later receive NAME, let two servers work at once.
send() {
  printf '%s;\n\\echo %s\n' "$2" "$END_OF_ANSWER" 2>/dev/null 1>&"${session_in[$1]}" || true
}

receive() {
  local line
  while IFS= read -r ${patience:+-t "$patience"} -u "${session_out[$1]}" line; do
    [[ $line != "$END_OF_ANSWER" ]] || return 0
    printf '%s\n' "$line"
  done
  fail "the ${1%_*} database failed, or did not answer"
}

ask() {
  send "$1" "$2"
  receive "$1"
}

run() {
  ask "$@" >/dev/null
}

# holds NAME CONDITION. A failure ends the script, where an `if` would take it for a no.
holds() {
  local answer
  answer=$(ask "$1" "select $2") || exit 1
  [[ $answer == t ]]
}

# The text as an SQL string.
literal() {
  local quote=\'
  printf "'%s'" "${1//$quote/$quote$quote}"
}
