//! `kemkit inspect`.

use std::path::PathBuf;

use anyhow::Result;
use base16ct::lower::encode_string as hex;
use clap::Args;
use kemkit::mkem::Setup;
use serde_json::json;

use crate::key_input::KeyInput;
use crate::{files, output};

#[derive(Args)]
pub struct Inspect {
    /// A private key, public key or certificate
    file: PathBuf,
    #[command(flatten)]
    input: KeyInput,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let inputs = self.input.password_file.iter().chain([&self.file]);
        files::check_output(inputs, "-".as_ref(), false)?;
        let file = self.input.open(&self.file)?;
        let (public, format) = (file.encapsulation_key(), file.format());
        let kind = if file.form().is_some() { "private key" } else { "public key" };
        let (algorithm, status) = (public.algorithm(), public.algorithm().status());
        let form = file.form().map(|form| form.to_string());
        let fingerprint = output::fingerprint(public.fingerprint());
        let matrix = Setup::of(&public).ok().map(|setup| hex(setup.matrix_seed()));
        if self.json {
            return output::line(json!({
                "kind": kind,
                "alg": algorithm.name(),
                "status": status.to_string(),
                "format": format,
                "form": form,
                "encrypted": file.is_encrypted(),
                "fingerprint": fingerprint,
                "matrix": matrix,
                "warning": algorithm.warning(),
            }));
        }
        let form = form.map(|form| format!(", form: {form}")).unwrap_or_default();
        let matrix = matrix.map(|rho| format!("\nmatrix       {rho}")).unwrap_or_default();
        let warning =
            algorithm.warning().map(|text| format!("\nwarning      {text}")).unwrap_or_default();
        let protection = if file.is_encrypted() { ", under a password" } else { "" };
        output::line(format_args!(
            "kind         {kind}\n\
             algorithm    {algorithm} ({status})\n\
             format       {format}{form}{protection}\n\
             fingerprint  {fingerprint}{matrix}{warning}"
        ))
    }
}
