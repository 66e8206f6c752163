//! The protocol's envelope, which is JSON-RPC without the version field.

use std::fmt::Display;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const SERVER_ERROR: i32 = -32000;

#[derive(Deserialize)]
pub(super) struct Request {
    pub id: i64,
    pub method: String,
    #[serde(default)]
    pub params: Value,
}

pub(super) struct Refusal {
    code: i32,
    message: String,
}

pub(super) type Answer = Result<Value, Refusal>;

impl Request {
    /// The error is the message to send back.
    pub fn parse(text: &str) -> Result<Self, String> {
        let refuse = |id, code, error: serde_json::Error| {
            response(id, Err(Refusal { code, message: error.to_string() }))
        };
        let value: Value =
            serde_json::from_str(text).map_err(|it| refuse(None, PARSE_ERROR, it))?;
        let id = value["id"].as_i64();
        serde_json::from_value(value).map_err(|error| refuse(id, INVALID_REQUEST, error))
    }
}

impl Refusal {
    pub fn because(reason: impl Display) -> Self {
        Self { code: SERVER_ERROR, message: reason.to_string() }
    }

    pub fn unknown(method: &str) -> Self {
        Self { code: METHOD_NOT_FOUND, message: format!("'{method}' wasn't found") }
    }
}

pub(super) fn parameters<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(if params.is_null() { json!({}) } else { params }).map_err(|error| {
        Refusal { code: INVALID_PARAMS, message: format!("Invalid parameters: {error}") }
    })
}

pub(super) fn done() -> Answer {
    Ok(json!({}))
}

pub(super) fn response(id: Option<i64>, answer: Answer) -> String {
    let mut message = id.map_or_else(|| json!({}), |id| json!({ "id": id }));
    match answer {
        Ok(result) => message["result"] = result,
        Err(Refusal { code, message: reason }) => {
            message["error"] = json!({ "code": code, "message": reason });
        }
    }
    message.to_string()
}

/// `params` prints as JSON.
pub(super) fn notification(method: &str, params: impl Display) -> String {
    format!(r#"{{"method":"{method}","params":{params}}}"#)
}
