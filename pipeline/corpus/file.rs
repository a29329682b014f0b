//! Reads one file, opening containers until only modules are left.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;

use super::batch::{Batcher, Job, Kind};
use super::form::{self, Form};
use super::limits::{self, Budget, MIB};
use super::output::Output;
use super::place::Place;
use super::skip::Problem;
use super::stream::{FileCursor, Source, Stream};
use super::{Input, Options, Reason, Sink, Stopped};
use super::{archive, binary, carve, compression, fossilize, text};

/// Reports everything in a file to `sink`, and returns when the sink has had it all.
pub(crate) fn read(input: &Input, options: &Options, sink: &dyn Sink) -> Result<(), Stopped> {
    let output = Output { path: &input.path, sink };
    if let Err(error) = read_file(input, *options, output) {
        output.skip(&input.place, Reason::Unreadable.because(error.to_string()));
    }
    if sink.stopped() { Err(Stopped) } else { Ok(()) }
}

fn read_file(input: &Input, options: Options, output: Output<'_>) -> io::Result<()> {
    // A pipe may have taken the file's place since the walk.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&input.path)?;
    if !options.carve && read_small_module(&file, input, output)? {
        return Ok(());
    }
    let size = file.metadata()?.len();
    let budget = Budget::new(size, output.sink);
    rayon::in_place_scope(|scope| {
        let batcher = Batcher::new(scope, output);
        let mut reader = Reader { output, options, budget: &budget, batcher, depth: 0 };
        let source = Source::File(FileCursor::new(&file, size));
        reader.read(&input.place, &mut Stream::new(source, &budget).expecting(size));
        reader.batcher.finish();
    });
    if let Some(overrun) = budget.overrun() {
        output.skip(&input.place, overrun);
    }
    Ok(())
}

/// The common case, in one system call and with no allocation. False if the file is anything else.
fn read_small_module(mut file: &File, input: &Input, output: Output<'_>) -> io::Result<bool> {
    thread_local!(static BUFFER: Cell<Vec<u32>> = const { Cell::new(Vec::new()) });
    if input.stamp.size > MIB as u64 {
        return Ok(false);
    }
    let size = input.stamp.size as usize;
    let mut buffer = BUFFER.take();
    // The spare room shows whether the file has grown.
    buffer.resize(buffer.len().max(size / 4 + 1), 0);
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut buffer);
    let is_module = file.read(bytes)? == size && binary::has_magic(&bytes[..size]);
    if is_module {
        binary::report_bytes(output, &input.place, &bytes[..size]);
    }
    BUFFER.set(buffer);
    Ok(is_module)
}

/// The one thread that goes through a file in order.
pub(super) struct Reader<'a, 'scope> {
    pub(super) output: Output<'scope>,
    pub(super) budget: &'a Budget<'a>,
    options: Options,
    batcher: Batcher<'a, 'scope>,
    depth: usize,
}

impl Reader<'_, '_> {
    /// Accounts for whatever the stream holds.
    pub(super) fn read(&mut self, place: &Place, stream: &mut Stream<'_>) {
        if let Err(problem) = self.read_by_form(place, stream) {
            self.skip(place, problem);
        }
    }

    pub(super) fn submit(&mut self, place: Place, kind: Kind, bytes: Vec<u8>) {
        self.batcher.push(Job { place, kind, bytes });
    }

    /// Once the budget is spent, one row for the file says so, rather than one for each level.
    pub(super) fn skip(&self, place: &Place, problem: Problem) {
        if !self.budget.halted() {
            self.output.skip(place, problem);
        }
    }

    fn read_by_form(&mut self, place: &Place, stream: &mut Stream<'_>) -> Result<(), Problem> {
        let carve = self.options.carve;
        match Form::of(stream.peek(form::HEAD)) {
            Form::Module if carve && carve::is_pack(stream) => {
                carve::read(self, place, stream, None)
            }
            Form::Module => {
                let bytes = stream.take_rest("the module")?;
                self.submit(place.clone(), Kind::Module, bytes);
                Ok(())
            }
            Form::Text if carve && carve::has_header(stream.peek(text::ALWAYS_READ)) => {
                carve::read(self, place, stream, None)
            }
            Form::Text if text::is_worth_reading(stream) => {
                let bytes = stream.take_rest("the text")?;
                self.submit(place.clone(), Kind::Text, bytes);
                Ok(())
            }
            Form::Text => self.give_up(place, stream, text::no_module()),
            Form::Other(problem) => self.give_up(place, stream, problem),
            Form::Fossilize => fossilize::read(self, &place.archive(), stream),
            Form::Zip => self.nested(|this| archive::read_zip(this, &place.archive(), stream)),
            Form::Tar => self.nested(|this| archive::read_tar(this, &place.archive(), stream)),
            Form::Compressed(method) => self.nested(|this| {
                let mut decoder = compression::Decoder::new(method, stream)?;
                this.read(place, &mut Stream::new(Source::Unpacked(&mut decoder), this.budget));
                Ok(())
            }),
        }
    }

    fn nested(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        if self.depth == limits::NESTING {
            let detail = format!("over the limit of {} nested containers", limits::NESTING);
            return Err(Reason::TooDeep.because(detail));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn give_up(
        &mut self,
        place: &Place,
        stream: &mut Stream<'_>,
        problem: Problem,
    ) -> Result<(), Problem> {
        if !self.options.carve {
            // Damage can be why the contents look like nothing.
            return Err(stream.failure().unwrap_or(problem));
        }
        let invites_carving = matches!(problem.reason, Reason::Executable | Reason::OtherBinary);
        carve::read(self, place, stream, (!invites_carving).then_some(problem))
    }
}
