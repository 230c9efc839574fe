//! Shell completions and the man page, both made from the command line's own definition.

use std::any::TypeId;
use std::fmt::Write;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Arg, Args, Command};
use clap_complete::Shell;
use clap_mangen::Man;
use kemkit::any::Algorithm;

use crate::output;

#[derive(Args)]
pub struct Completions {
    /// The shell to complete in
    shell: Shell,
}

impl Completions {
    pub fn run(self, command: Command) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut offer_algorithms(command), "kemkit", &mut script);
        output::bytes(&script)
    }
}

/// Adds the algorithms' names for completion. The parser itself cannot use such a list, because it
/// accepts many spellings of each name.
fn offer_algorithms(command: Command) -> Command {
    let offer = |argument: Arg| {
        if argument.get_value_parser().type_id() != TypeId::of::<Algorithm>() {
            return argument;
        }
        argument.value_parser(PossibleValuesParser::new(Algorithm::all().map(Algorithm::name)))
    };
    command.mut_args(offer).mut_subcommands(offer_algorithms)
}

/// Prints one page, with a subsection for each command.
pub fn man(command: Command) -> Result<()> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let (top, mut head) = (Man::new(command.clone()), Vec::new());
    top.render_title(&mut head)?;
    top.render_name_section(&mut head)?;
    top.render_synopsis_section(&mut head)?;
    top.render_options_section(&mut head)?;

    let mut page = String::from_utf8(head)? + ".SH COMMANDS\n";
    command.get_subcommands().try_for_each(|command| describe(command, &mut page))?;
    // Not every roff reads UTF-8, and in an ASCII locale groff drops an ellipsis with a warning.
    let ascii = |c: char| match c {
        '…' => "...".into(),
        _ if c.is_ascii() => c.into(),
        _ => format!(r"\[u{:04X}]", u32::from(c)),
    };
    output::bytes(
        String::from_iter(page.chars().map(ascii).chain([CLOSING_SECTIONS.into()])).as_bytes(),
    )
}

fn describe(command: &Command, page: &mut String) -> Result<()> {
    if !command.is_subcommand_required_set() {
        let (man, mut sections) = (Man::new(command.clone()), Vec::new());
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;

        writeln!(page, ".SS \"{}\"", command.get_bin_name().unwrap_or_default())?;
        // The generated synopsis would not show which flags take a value.
        let usage = command.clone().render_usage().to_string().replace('-', r"\-");
        for form in usage.trim_start_matches("Usage:").lines() {
            writeln!(page, ".B {}\n.br", form.trim())?;
        }
        for line in String::from_utf8(sections)?.lines() {
            // Each command is rendered as a whole page, so its section headings become paragraph headings.
            writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    command.get_subcommands().try_for_each(|command| describe(command, page))
}

const CLOSING_SECTIONS: &str = r#".SH FILES
A file named \- is stdin or stdout.
A file is written whole or not at all, and replaced only with \fB\-\-force\fR.
.SH ENVIRONMENT
.TP
.B KEMKIT_BACKEND
Forces a back end: portable, avx2, avx512vl, avx512 or neon.
.SH "EXIT STATUS"
0 for success, 1 for failure, and 2 for wrong usage.
"#;
