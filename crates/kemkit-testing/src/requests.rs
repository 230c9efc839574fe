//! The project's own vectors: requests for `kemkit kat`, and what the replies must hold.

use serde_json::Value;

/// Passes all the requests in the text of a `.jsonl` file to `answer`, and checks its replies.
pub fn check(text: &str, count: usize, answer: impl FnOnce(Vec<String>) -> Vec<Value>) {
    let cases: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    let replies = answer(cases.iter().map(|case| case["request"].to_string()).collect());
    assert_eq!((cases.len(), replies.len()), (count, count));
    for (line, (case, reply)) in (1..).zip(cases.iter().zip(replies)) {
        for (field, expected) in case["expect"].as_object().unwrap() {
            let actual =
                if field == "error" { &reply["error"].is_string().into() } else { &reply[field] };
            assert_eq!(actual, expected, "line {line}");
        }
    }
}
