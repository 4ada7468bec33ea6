//! What the command leaves to the Python package: games in Python, and Ray, which has no Rust client.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, io, thread};

use anyhow::{Context, Result, bail};
use niwaki_lab::Error;
use niwaki_play::check_stop;

/// Starts the command line anew in Python, and returns only if that fails. `user` is what needs it.
pub(super) fn hand_over(user: &str, args: &[OsString]) -> Error {
    let mut python = match python_with_niwaki(user, "gymnasium") {
        Ok(python) => python,
        Err(error) => return error,
    };
    python.args(["-c", RUN_COMMAND]).args(&args[1..]);
    #[cfg(unix)]
    let cause = std::os::unix::process::CommandExt::exec(&mut python);
    // Python gets Ctrl-C too, and this process has to wait while that saves the run.
    #[cfg(not(unix))]
    niwaki_app::catch_interrupts();
    #[cfg(not(unix))]
    let cause = match python.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(cause) => cause,
    };
    Error::Input(format!("cannot start Python: {cause}"))
}

/// As the installed command does, it keeps the working directory out of Python's path.
const RUN_COMMAND: &str = "import sys; sys.path = [it for it in sys.path if it]; \
    from niwaki.__main__ import main; sys.exit(main())";

pub(super) fn study_on_ray(
    file: &Path,
    out: &Path,
    address: &str,
    flags: &toml::Table,
) -> Result<()> {
    let mut driver = python_with_niwaki("--ray", "ray")?
        .args(["-m", "niwaki.cluster_command"])
        .args([file, out])
        .args([address, &serde_json::to_string(flags)?])
        .stdin(Stdio::piped())
        .stdout(io::stderr())
        .spawn()
        .context("cannot start Python")?;
    // The driver stops when this pipe closes, so it cannot outlive this process.
    let mut lifeline = driver.stdin.take();
    let status = loop {
        if let Some(status) = driver.try_wait()? {
            break status;
        }
        lifeline.take_if(|_| check_stop().is_err());
        thread::sleep(Duration::from_millis(50));
    };
    if !status.success() {
        check_stop().map_err(Error::from)?;
        bail!("the study did not finish on Ray");
    }
    Ok(())
}

/// `user` is what needs it, with the package's `extra`.
fn python_with_niwaki(user: &str, extra: &str) -> Result<Command, Error> {
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    let usual = if cfg!(windows) { "python" } else { "python3" };
    let python = env::var_os("NIWAKI_PYTHON").unwrap_or_else(|| usual.into());
    let answer = Command::new(&python)
        .args(["-c", "import niwaki; print(niwaki.__version__)"])
        .output();
    let fault = match answer {
        Err(cause) => format!("cannot be started: {cause}"),
        Ok(answer) if !answer.status.success() => "cannot import it".to_owned(),
        Ok(answer) => match String::from_utf8_lossy(&answer.stdout).trim() {
            VERSION => return Ok(Command::new(python)),
            other => format!("has version {other}"),
        },
    };
    Err(Error::Input(format!(
        "{user} needs the Python package niwaki-trees {VERSION}, and `{}` {fault}\n\
         Run `pip install '.[{extra}]'` in Niwaki's checkout, or set NIWAKI_PYTHON to a Python \
         that has it. `niwaki` on PyPI is another project.",
        python.display()
    )))
}
