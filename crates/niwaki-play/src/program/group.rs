//! Starts a program so that it can be ended with all that it has started, and so that Ctrl-C is not its crash.

use std::io;
use std::process::{Child, Command, Stdio};

/// A program whose three streams are pipes, with the processes that it starts.
pub(super) struct Group {
    pub child: Child,
    /// Windows ends every process of a job when that is closed, even if this process is killed.
    #[cfg(windows)]
    _job: win32job::Job,
}

fn piped(program: impl AsRef<std::ffi::OsStr>, arguments: &[String]) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

impl Group {
    #[cfg(unix)]
    pub fn start(words: &[String]) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;

        let child = piped(&words[0], &words[1..]).process_group(0).spawn()?;
        Ok(Self { child })
    }

    #[cfg(windows)]
    pub fn start(words: &[String]) -> io::Result<Self> {
        use std::os::windows::{io::AsRawHandle, process::CommandExt};
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

        // This also finds scripts such as `npx.cmd`, which `Command` does not.
        let program = which::which(&words[0]).unwrap_or_else(|_| words[0].clone().into());
        let mut limits = win32job::ExtendedLimitInfo::new();
        let job = win32job::Job::create_with_limit_info(limits.limit_kill_on_job_close())?;
        let child = piped(program, &words[1..])
            .creation_flags(CREATE_NEW_PROCESS_GROUP)
            .spawn()?;
        // One that has ended already cannot be assigned, and its log will say why it ended.
        let _ = job.assign_process(child.as_raw_handle() as isize);
        Ok(Self { child, _job: job })
    }

    pub fn kill(mut self) {
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
