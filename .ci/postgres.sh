# A throw-away PostgreSQL server on loopback. Source this file from bash.

postgres_programs() { compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1 | xargs -r dirname || true; }

# PostgreSQL refuses to run as root.
as_postgres() (
    cd "$postgres_folder"
    if ((EUID == 0)); then runuser -u postgres -- "$@"; else "$@"; fi
)

# Exports RUNFIX_DATABASE_URL.
start_postgres() {
    local password port
    password=$(python3 -c 'import secrets; print(secrets.token_hex())')
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    postgres_folder=$(mktemp -d)
    echo "$password" >"$postgres_folder/password"
    ((EUID != 0)) || chown -R postgres "$postgres_folder"
    as_postgres "$(postgres_programs)/initdb" --pgdata data --username runfix --pwfile password \
        --auth scram-sha-256 --encoding UTF8 --locale C.UTF-8 --no-sync >/dev/null
    as_postgres "$(postgres_programs)/pg_ctl" start --pgdata data --log log --wait --silent --options \
        "-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c max_connections=200"
    export RUNFIX_DATABASE_URL="postgres://runfix:$password@127.0.0.1:$port/postgres"
}

stop_postgres() {
    [[ -n ${postgres_folder:-} ]] || return 0
    as_postgres "$(postgres_programs)/pg_ctl" stop --pgdata data --mode immediate --silent || true
    rm -rf "$postgres_folder"
}
