//! What an age client sends to the plugin, in both state machines.

#![no_main]

use age_core::format::{Stanza, read};
use fuzz_age::{KEYS, TEAM, files};
use fuzz_support::{check_message, fuzz_target, sow};
use kemkit_age::internal::{identity_v1, recipient_v1};

fn seeds() -> Vec<String> {
    let add = |key| format!("-> add-identity {}\n\n", *kemkit_age::encode_identity(key).unwrap());
    let stanzas = Vec::from_iter(files().iter().enumerate().map(|(index, file)| {
        let file = String::from_utf8_lossy(file);
        let header = &file[file.find("\n-> ").unwrap()..=file.find("\n--- ").unwrap()];
        header.replace("\n-> ", &format!("\n-> recipient-stanza {index} "))[1..].to_owned()
    }));
    let recipient = kemkit_age::encode_recipient(&KEYS[0].encapsulation_key()).unwrap();
    let wrap = format!("-> wrap-file-key\n{}\n", "A".repeat(22));
    let requests = [
        add(&KEYS[0]) + &stanzas[0],
        add(&KEYS[0]) + &stanzas[0] + &stanzas[3],
        add(&KEYS[0]) + &stanzas[4] + &add(&KEYS[1]),
        add(&KEYS[2]) + &add(&KEYS[0]) + &stanzas[0],
        add(&KEYS[0]) + "-> recipient-stanza 7 kemkit-mkem-v1 mKEM-512 AA\n\n",
        "-> add-recipient a\n\n-> wrap-file-key\nAAAA\n-> extension-labels\n\n".to_owned(),
        format!("-> add-recipient {}\n\n{wrap}-> extension-labels\n\n", TEAM.id()),
        format!("-> add-recipient {recipient}\n\n{wrap}{}{wrap}", add(&KEYS[0])),
    ];
    let end = "-> done\n\n-> ok\n\n-> fail\n\n-> unsupported\n\n-> ok\n\n";
    requests.map(|request| request + end).into()
}

/// The replies before `done`, which comes last and only with success.
fn replies(result: std::io::Result<()>, mut output: &[u8]) -> Vec<Stanza> {
    let mut replies = Vec::new();
    while !output.is_empty() {
        let (rest, reply) = read::age_stanza(output).unwrap();
        replies.push(Stanza::from(reply));
        output = rest;
    }
    assert_eq!(replies.pop_if(|reply| reply.tag == "done").is_some(), result.is_ok());
    result.err().into_iter().for_each(check_message);
    replies
}

fuzz_target!(init: sow(seeds()), |input: &[u8]| {
    let mut output = Vec::new();
    let find = |id| if id == TEAM.id() { Ok(TEAM.clone()) } else { Err("no such team".into()) };
    let wrapped = replies(recipient_v1(input, &mut output, &find), &output);
    for (position, reply) in wrapped.iter().enumerate() {
        match &reply.tag[..] {
            "labels" => assert_eq!((position, &reply.args[0][..]), (0, "postquantum")),
            "recipient-stanza" => assert_eq!(reply.body.len(), 32),
            "error" if wrapped.len() == 1 => check_message(str::from_utf8(&reply.body).unwrap()),
            _ => panic!("{reply:?}"),
        }
    }

    output.clear();
    let replies = replies(identity_v1(input, &mut output), &output);
    let unwrapped = Vec::from_iter(replies.iter().filter(|reply| reply.tag == "file-key"));
    for reply in &replies {
        let keys_for = |file: &str| unwrapped.iter().filter(|key| key.args == [file]).count();
        match (&reply.tag[..], &Vec::from_iter(reply.args.iter().map(String::as_str))[..]) {
            ("file-key", [file]) => assert_eq!((keys_for(file), reply.body.len()), (1, 16)),
            ("error", ["stanza", file, _]) => assert_eq!(keys_for(file), 0),
            ("error", ["identity", _] | ["internal"]) => assert!(unwrapped.is_empty()),
            _ => panic!("{reply:?}"),
        }
        if reply.tag == "error" {
            check_message(str::from_utf8(&reply.body).unwrap());
        }
    }
});
