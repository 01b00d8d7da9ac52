//! A child process that does not outlive us, read line by line.

use std::io::{BufRead, BufReader};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

/// How long a caller goes without a chance to look at the clock and at Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(25);
const LINES_IN_FLIGHT: usize = 1024;

/// Dropping it kills the process.
pub struct Child {
    process: std::process::Child,
    lines: Receiver<String>,
}

pub enum Heard {
    /// From standard output or standard error, without its line end.
    Line(String),
    Silence,
    Exit(ExitStatus),
}

impl Child {
    /// Must be dropped on the thread that started it, since Linux ties the process to that thread.
    pub fn start(mut command: Command) -> std::io::Result<Self> {
        let (reader, writer) = std::io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        #[cfg(target_os = "linux")]
        die_with_us(&mut command);
        let (sender, lines) = sync_channel(LINES_IN_FLIGHT);
        let child = Self { process: command.spawn()?, lines };
        std::thread::Builder::new().spawn(move || {
            let lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines
                .map(|line| String::from_utf8_lossy(&line).trim_end_matches('\r').into())
                .try_for_each(|line| sender.send(line))
        })?;
        Ok(child)
    }

    /// Waits a moment at most.
    pub fn listen(&mut self) -> std::io::Result<Heard> {
        match self.lines.recv_timeout(PATIENCE) {
            Ok(line) => Ok(Heard::Line(line)),
            Err(RecvTimeoutError::Timeout) => Ok(Heard::Silence),
            Err(RecvTimeoutError::Disconnected) => {
                std::thread::sleep(Duration::from_millis(1));
                Ok(self.process.try_wait()?.map_or(Heard::Silence, Heard::Exit))
            }
        }
    }

    /// Runs to the end, or to Ctrl-C, and gives all that was printed.
    pub fn output(command: Command) -> base::Result<(ExitStatus, String)> {
        let program = command.get_program().display().to_string();
        let cannot_run = |cause| base::Error::no_verdict(format!("cannot run {program}: {cause}"));
        let (mut child, mut text) = (Self::start(command).map_err(cannot_run)?, String::new());
        loop {
            let heard = child.listen().map_err(cannot_run)?;
            system::interrupt::check()?;
            match heard {
                Heard::Line(line) => text.extend([&line, "\n"]),
                Heard::Silence => {}
                Heard::Exit(status) => return Ok((status, text)),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Ok(None) = self.process.try_wait() {
            // A child that leads a group may be a wrapper script, with the real program under it.
            // SAFETY: a plain system call. The child is not reaped yet, so no other group can have its id.
            unsafe { libc::kill(-(self.process.id() as libc::pid_t), libc::SIGKILL) };
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[cfg(target_os = "linux")]
fn die_with_us(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    let parent = std::process::id() as libc::pid_t;
    // SAFETY: between fork and exec, this makes only system calls and allocates nothing.
    unsafe {
        command.pre_exec(move || {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            if libc::getppid() == parent { Ok(()) } else { Err(std::io::ErrorKind::BrokenPipe.into()) }
        })
    };
}
