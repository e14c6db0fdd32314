//! Result codes, their messages, and the barrier that stops panics.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use throng::CrowdError;
use throng::avoidance::AvoidanceError;
use throng::nav::{BakeError, DataError, EditError, InvalidValue, LevelError, QueryError};

/// How a call went. Later releases may add codes.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThrongResult {
    /// It worked.
    Ok = 0,
    /// A pointer that is needed is null.
    NullPointer = 1,
    /// A value is out of range.
    InvalidArgument = 2,
    /// A handle names something that is gone or never was.
    StaleHandle = 3,
    /// A struct's `size` is not set, or the struct uses fields of a later release.
    StructSize = 4,
    /// The array is too short. The count has been set to what is needed.
    BufferTooSmall = 5,
    /// A point is too far from the mesh.
    OffMesh = 6,
    /// No complete route exists within the limits.
    Unreachable = 7,
    /// The call does not fit what the agent is or is doing.
    WrongState = 8,
    /// The level gives no mesh.
    BakeFailed = 9,
    /// The bytes are damaged, from a later release, or for another mesh.
    BadData = 10,
    /// The system refused a resource, such as threads or a file.
    System = 11,
    /// A bug in Throng. An object that was being changed can now only be destroyed.
    Panic = 12,
}

#[derive(Debug)]
pub struct Failure {
    code: ThrongResult,
    message: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl ThrongResult {
    pub(crate) fn because(self, message: impl Display) -> Failure {
        Failure { code: self, message: message.to_string() }
    }
}

pub fn invalid(name: &str, value: impl Display, allowed: &str) -> Failure {
    ThrongResult::InvalidArgument.because(format_args!("`{name}` must be {allowed}, not {value}"))
}

impl From<CrowdError> for Failure {
    fn from(error: CrowdError) -> Self {
        let code = match error {
            CrowdError::Query(error) => return error.into(),
            CrowdError::Waypoint { .. } => ThrongResult::OffMesh,
            CrowdError::StaleAgent(_) | CrowdError::StaleObstacle(_) | CrowdError::StaleGroup(_) => {
                ThrongResult::StaleHandle
            }
            CrowdError::Unreachable | CrowdError::TooManyCorners { .. } => ThrongResult::Unreachable,
            CrowdError::WrongState(_) => ThrongResult::WrongState,
            CrowdError::Threads(_) => ThrongResult::System,
            CrowdError::DamagedSnapshot(_)
            | CrowdError::NewerSnapshot(_)
            | CrowdError::UnknownSnapshotSection(_)
            | CrowdError::SnapshotOfAnotherMesh(_) => ThrongResult::BadData,
            _ => ThrongResult::InvalidArgument,
        };
        code.because(error)
    }
}

impl From<QueryError> for Failure {
    fn from(error: QueryError) -> Self {
        let code = match error {
            QueryError::OffMesh { .. } => ThrongResult::OffMesh,
            QueryError::Unreachable | QueryError::TooManyCorners { .. } | QueryError::Limit(_) => {
                ThrongResult::Unreachable
            }
            _ => ThrongResult::InvalidArgument,
        };
        code.because(error)
    }
}

impl From<EditError> for Failure {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Stale => ThrongResult::StaleHandle.because(error),
            _ => ThrongResult::InvalidArgument.because(error),
        }
    }
}

impl From<BakeError> for Failure {
    fn from(error: BakeError) -> Self {
        match error {
            BakeError::Invalid(_) | BakeError::Source { .. } => ThrongResult::InvalidArgument.because(error),
            _ => ThrongResult::BakeFailed.because(error),
        }
    }
}

impl From<DataError> for Failure {
    fn from(error: DataError) -> Self {
        match error {
            DataError::Io { .. } => ThrongResult::System.because(error),
            _ => ThrongResult::BadData.because(error),
        }
    }
}

impl From<LevelError> for Failure {
    fn from(error: LevelError) -> Self {
        match error {
            LevelError::Io { .. } => ThrongResult::System.because(error),
            _ => ThrongResult::BadData.because(error),
        }
    }
}

impl From<InvalidValue> for Failure {
    fn from(error: InvalidValue) -> Self {
        ThrongResult::InvalidArgument.because(error)
    }
}

impl From<AvoidanceError> for Failure {
    fn from(error: AvoidanceError) -> Self {
        ThrongResult::InvalidArgument.because(error)
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// The body of every exported call: turns a failure or a panic into a code, and keeps its message.
pub fn guard(call: impl FnOnce() -> Outcome) -> ThrongResult {
    // Half-changed state is never seen again, as unwinding poisons the object's lock.
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(ThrongResult::Panic.because(format_args!("a bug in Throng: {}", text.unwrap_or("no message"))))
    });
    let Err(Failure { code, message }) = outcome else { return ThrongResult::Ok };
    let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
    // A call from a destructor at thread exit has nowhere to leave a message.
    MESSAGE.try_with(|slot| slot.replace(message)).ok();
    code
}

/// Why the last call that failed on this thread did, in UTF-8. Never null. Valid until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn throng_last_error() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
