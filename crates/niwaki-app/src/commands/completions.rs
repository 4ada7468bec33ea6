//! `completions`

use anyhow::Result;
use clap_complete::Shell;

use crate::Context;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The shell that will load the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (mut script, cli) = (Vec::new(), context.cli);
    clap_complete::generate(args.shell, &mut cli.clone(), cli.get_name(), &mut script);
    Ok(String::from_utf8(script)?)
}
