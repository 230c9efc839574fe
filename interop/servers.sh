# Starting servers on loopback. The scripts that source this run in a temporary folder.

# usage: eventually COMMAND...    Repeats a command until it succeeds, for up to a minute.
eventually() {
    for _ in $(seq 600); do
        "$@" && return
        sleep 0.1
    done
    echo "timed out: $*" >&2
    return 1
}

# Starts a server on a free port, and sets $address from the line that it prints.
serve() {
    : > log
    "$@" >> log &
    server=$!
    eventually grep -q '127\.0\.0\.1:[0-9]' log
    address=$(grep -o -m 1 '127\.0\.0\.1:[0-9]*' log)
}
stop() {
    kill $server 2> /dev/null || true
    wait $server || true
}

# For a server that cannot choose its own port.
free_address() { python3 -c 'import socket; print("%s:%d" % socket.create_server(("127.0.0.1", 0)).getsockname())'; }
is_listening() { (: < "/dev/tcp/${1/://}") 2> /dev/null; }

# usage: make_certificate OPENSSL    Writes tls.key and tls.crt, for localhost.
make_certificate() {
    "$1" req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout tls.key -out tls.crt \
        -subj /CN=localhost -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE 2> /dev/null
}

# usage: nginx_configuration NAME WORKERS SERVERS    Writes NAME.conf, which touches only this folder.
nginx_configuration() {
    cat > "$1.conf" <<END
daemon off;
pid $1.pid;
error_log $1.log notice;
worker_processes $2;
events {}
http {
    $(printf '%s_temp_path temporary; ' client_body fastcgi proxy scgi uwsgi)
    access_log off;
    ssl_certificate tls.crt;
    ssl_certificate_key tls.key;
    ssl_protocols TLSv1.2 TLSv1.3;
    $3
}
END
}
