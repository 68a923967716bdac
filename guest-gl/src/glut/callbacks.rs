//! The program's callbacks: closures in Rust, function pointers in C.

use alloc::rc::Rc;
use core::cell::RefCell;

use crate::local::Local;

type Handler<Arguments> = Rc<RefCell<dyn FnMut(Arguments)>>;

pub(super) struct Callback<Arguments>(Local<Option<Handler<Arguments>>>);

impl<Arguments> Callback<Arguments> {
    pub const fn new() -> Self {
        Self(Local::new(None))
    }

    pub fn set(&self, callback: Option<impl FnMut(Arguments) + 'static>) {
        self.0.replace(callback.map(|callback| Rc::new(RefCell::new(callback)) as _));
    }

    pub fn is_set(&self) -> bool {
        self.0.with(|callback| callback.is_some())
    }

    /// Says whether there was one to call. It may replace itself.
    pub fn call(&self, arguments: Arguments) -> bool {
        self.0.get().map(|callback| callback.borrow_mut()(arguments)).is_some()
    }
}

macro_rules! callbacks {
    ($($(#[$meta:meta])* $name:ident => $slot:ident($($argument:ident: $kind:ty),*);)*) => {$(
        pub(super) static $slot: Callback<($($kind,)*)> = Callback::new();

        $(#[$meta])*
        pub fn $name(mut callback: impl FnMut($($kind),*) + 'static) {
            $slot.set(Some(move |($($argument,)*)| callback($($argument),*)));
        }

        const _: () = {
            #[unsafe(export_name = stringify!($name))]
            extern "C" fn from_c(callback: Option<extern "C" fn($($kind),*)>) {
                $slot.set(callback.map(|callback| move |($($argument,)*)| callback($($argument),*)));
            }
        };
    )*};
}

callbacks! {
    glutDisplayFunc => DISPLAY();
    glutIdleFunc => IDLE();
    /// Called once, before the first display.
    glutReshapeFunc => RESHAPE(width: i32, height: i32);
    /// Called once, with `GLUT_VISIBLE`.
    glutVisibilityFunc => VISIBILITY(state: i32);
    /// Called once, with `GLUT_ENTERED`.
    glutEntryFunc => ENTRY(state: i32);
    glutKeyboardFunc => KEYBOARD(key: u8, x: i32, y: i32);
    glutKeyboardUpFunc => KEYBOARD_UP(key: u8, x: i32, y: i32);
    glutSpecialFunc => SPECIAL(key: i32, x: i32, y: i32);
    glutSpecialUpFunc => SPECIAL_UP(key: i32, x: i32, y: i32);
    glutMouseFunc => MOUSE(button: i32, state: i32, x: i32, y: i32);
    glutMotionFunc => MOTION(x: i32, y: i32);
    glutPassiveMotionFunc => PASSIVE_MOTION(x: i32, y: i32);
}
