//! `--config` and `--check`.

use super::*;

#[cfg(unix)]
#[test]
fn a_reload_adds_moves_and_removes_the_tunnels_of_a_file() {
    let (folder, service) = (folder_with_keys(), Service::start());
    std::fs::create_dir(folder.0.path().join("etc")).unwrap();
    let back = format!(
        "[serve.back]\nlisten = 'unix:link'\nto = '{}'\nkey = '../server'\nallow = ['../client.pub']\n",
        service.address
    );
    let front = |name: &str, listen: &str| {
        format!(
            "[connect.{name}]\nlisten = '{listen}'\nto = 'unix:link'\npeer = '../server.pub'\n\
             key = '../client'\n"
        )
    };
    let write =
        |tables: &[String]| folder.write("etc/all.toml", [&back[..], &tables.concat()].concat());
    let is_closed =
        |address: &str| open_at(address).unwrap_err().kind() == ErrorKind::ConnectionRefused;
    write(&[front("a", "127.0.0.1:0")]);
    let all = Daemon::start(&folder, "tunnel --config etc/all.toml");
    all.awaits("[back] listening on unix:etc/link");
    let (first, kept) = (all.address.clone(), open(&all).unwrap());
    let reload_and_listen = |name: &str| {
        signal(&all, "HUP");
        let address = address_in(&all.awaits(&format!("[{name}] listening on"))).unwrap();
        all.awaits("reloaded");
        address
    };

    write(&[front("a", "localhost:0"), front("b", &service.address)]);
    fail_to_reload(&all, "in use");
    folder.write("etc/all.toml", format!("log = 'json'\n{back}"));
    fail_to_reload(&all, "`log` has changed");
    echo_and_close(&open_at(&first).unwrap(), b"nothing has changed");

    // The first socket goes to a new tunnel, and `a` keeps its connection on a new one.
    write(&[front("a", "unix:moved"), front("b", &first)]);
    assert_eq!(reload_and_listen("b"), first);
    assert!(folder.0.path().join("etc/moved").exists());
    let removed = open_at(&first).unwrap();
    all.awaits("[b] 127.0.0.1:");

    folder.write("etc/all.toml", format!("drain = 0\n{back}{}", front("a", "127.0.0.1:0")));
    let last = reload_and_listen("a");
    assert!(!folder.0.path().join("etc/moved").exists() && (last == first || is_closed(&first)));
    assert_reset(&removed);
    echo_and_close(&open_at(&last).unwrap(), b"new");
    echo_and_close(&kept, b"old");
}

#[test]
fn a_check_needs_no_port_and_a_mistake_in_the_file_is_placed() {
    let (folder, taken) = (folder_with_keys(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port();
    let serve = format!("tunnel serve --listen {port} --to 1 --key server --anyone --check");
    assert_eq!(folder.succeed(&serve), "the settings are valid\n");
    let good = format!("[serve.a]\nlisten = {port}\nto = 1\nkey = 'server'\nanyone = true\n");
    folder.write("file", format!("\u{feff}{}", good.replace('\n', "\r\n")));
    folder.succeed("tunnel --config file --check");

    for (text, cause) in [
        (format!("{good}allow_name = 'a'"), "file: line 6: unknown key `allow_name`"),
        (format!("{good}drain = 5"), "go before the first table"),
        (format!("{good}check = true"), "unknown key `check`"),
        (format!("to = 1\n{good}"), "line 1: unknown key `to`"),
        (format!("{good}timeout = 0"), "line 6: invalid value '0'"),
        (format!("{good}timeout = 1.5"), "line 6: `timeout` takes a string or a whole number"),
        (format!("{good}timeout = [1]"), "takes one value"),
        (format!("{good}kem = []"), "empty list"),
        (format!("{good}proxy-protocol = 'no'"), "takes true or false"),
        (format!("{good}allow = 'client.pub'"), "cannot be used with"),
        (format!("{good}to = 2"), "line 6: duplicate key"),
        (format!("{good}{}", good.replace(".a", ".b")), "is listened on twice"),
        (
            format!("{good}[connect.a]\nlisten = 0\nto = 1\npeer = 'server.pub'"),
            "two tunnels are named a",
        ),
        (good.replace("true", "false"), "tunnel a: say who may connect"),
        (good.replace("'server'", "'missing'"), "tunnel a: cannot read missing"),
        (
            good.replace("to = 1\n", ""),
            "line 1: the following required arguments were not provided: --to",
        ),
        (good.replace(".a", ""), "expected [serve.NAME]"),
        (good.replace(".a", ".'a b'"), "a tunnel's name"),
        (String::new(), "it has no [serve.NAME]"),
    ] {
        folder.write("file", text);
        folder.fail("tunnel --config file --check", 1, cause);
    }
    folder.fail("tunnel --check", 2, "--config");
    folder.fail("tunnel --config file serve", 2, "serve");

    let said = folder.command("tunnel --config server").output().unwrap().stderr;
    let (said, key) =
        (String::from_utf8(said).unwrap(), String::from_utf8(folder.read("server")).unwrap());
    assert!(
        said.contains("server: line 1") && key.lines().all(|line| !said.contains(line)),
        "{said}"
    );
}

#[cfg(unix)]
#[test]
fn a_renamed_tunnels_connections_follow_the_new_rules_and_its_metrics_go() {
    let (folder, service) = (folder_with_keys(), Service::start());
    let write = |name: &str, allowed: &str| {
        let settings = format!(
            "drain = 600\nmetrics = 0\n[serve.{name}]\nlisten = 'unix:link'\nto = '{}'\n\
             key = 'server'\nallow = '{allowed}'\n[connect.front]\nlisten = 0\nto = 'unix:link'\n\
             peer = 'server.pub'\nkey = 'client'\n",
            service.address
        );
        folder.write("all.toml", settings);
    };
    write("old", "client.pub");
    let all = Daemon::start(&folder, "tunnel --config all.toml");
    let (kept, ended) = (open(&all).unwrap(), open(&all).unwrap());
    write("new", "client.pub");
    reload(&all);
    echo_and_close(&kept, b"still admitted");
    assert!(get(&all, "/metrics").1.contains("\"old\""));

    write("new", "other.pub");
    signal(&all, "HUP");
    assert_reset(&ended);
    all.awaits("ended by a reload");
    // The process tidies up after each reload, and every minute.
    let is_gone = |_| {
        reload(&all);
        !get(&all, "/metrics").1.contains("\"old\"")
    };
    assert!((0..100).any(is_gone));
}
