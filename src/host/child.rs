//! A child process that does not outlive us, read line by line.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::time::Duration;

/// The longest time between a caller's checks of the clock and of Ctrl-C.
const LONGEST_WAIT: Duration = Duration::from_millis(25);
const LINES_IN_FLIGHT: usize = 1024;

/// Dropping it kills the process.
pub struct Child {
    process: std::process::Child,
    lines: Receiver<String>,
    is_reaped: bool,
}

pub enum ChildEvent {
    /// From standard output or standard error, without its line end.
    Line(String),
    Timeout,
    Exit(ExitStatus),
}

impl Child {
    /// Must be dropped on the thread that started it, since Linux ties the process to that thread.
    pub fn start(mut command: Command) -> std::io::Result<Self> {
        let (reader, writer) = std::io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        Self::spawn(command, reader, u64::MAX, LINES_IN_FLIGHT)
    }

    /// One that is sent lines too, until the sender is dropped. Its standard error is ours, and a longer line is split.
    pub fn converse(mut command: Command, longest_line: u64) -> std::io::Result<(Self, Sender<String>)> {
        let ((reader, its_output), (its_input, mut writer)) = (std::io::pipe()?, std::io::pipe()?);
        command.stdin(its_input).stdout(its_output);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let (child, (sender, lines)) = (Self::spawn(command, reader, longest_line, 1)?, channel::<String>());
        // A write blocks while the child does not read.
        std::thread::Builder::new()
            .spawn(move || lines.iter().try_for_each(|line| writer.write_all((line + "\n").as_bytes())))?;
        Ok((child, sender))
    }

    fn spawn(
        mut command: Command,
        output: std::io::PipeReader,
        longest_line: u64,
        lines_in_flight: usize,
    ) -> std::io::Result<Self> {
        #[cfg(target_os = "linux")]
        die_with_us(&mut command);
        let (sender, lines) = sync_channel(lines_in_flight);
        let (child, mut output) = (Self { process: command.spawn()?, lines, is_reaped: false }, BufReader::new(output));
        let next_line = move || {
            let mut line = Vec::new();
            (&mut output).take(longest_line).read_until(b'\n', &mut line).ok().filter(|length| *length > 0)?;
            Some(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).into())
        };
        std::thread::Builder::new()
            .spawn(move || std::iter::from_fn(next_line).try_for_each(|line| sender.send(line)))?;
        Ok(child)
    }

    /// Waits a moment at most.
    pub fn listen(&mut self) -> std::io::Result<ChildEvent> {
        match self.lines.recv_timeout(LONGEST_WAIT) {
            Ok(line) => Ok(ChildEvent::Line(line)),
            Err(RecvTimeoutError::Timeout) => Ok(ChildEvent::Timeout),
            Err(RecvTimeoutError::Disconnected) => {
                std::thread::sleep(Duration::from_millis(1));
                let status = self.process.try_wait()?;
                self.is_reaped = status.is_some();
                Ok(status.map_or(ChildEvent::Timeout, ChildEvent::Exit))
            }
        }
    }

    /// Runs to the end, or to Ctrl-C, and gives all that was printed.
    pub fn output(command: Command) -> base::Result<(ExitStatus, String)> {
        let program = command.get_program().display().to_string();
        let cannot_run = |cause| base::Error::no_verdict(format!("cannot run {program}: {cause}"));
        let (mut child, mut text) = (Self::start(command).map_err(cannot_run)?, String::new());
        loop {
            let event = child.listen().map_err(cannot_run)?;
            system::interrupt::check()?;
            match event {
                ChildEvent::Line(line) => text.extend([&line, "\n"]),
                ChildEvent::Timeout => {}
                ChildEvent::Exit(status) => return Ok((status, text)),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        #[cfg(unix)]
        if !self.is_reaped {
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
