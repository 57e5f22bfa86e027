//! The drivers in Windows' registry. The Khronos loader also asks DXGK and the app store.

use std::ptr::{null, null_mut};

use windows_registry::{LOCAL_MACHINE, Type};
use windows_sys::Win32::Devices::DeviceAndDriverInstallation::*;
use windows_sys::core::GUID;

use super::dll::{Dll, VENDORS_KEY};

const CLASSES_KEY: &str = r"HKLM\SYSTEM\CurrentControlSet\Control\Class";

/// Those of the display adapters that are present, then the others.
pub fn registered_dlls() -> Vec<Dll> {
    // Some vendors put OpenCL in a software component that comes with the adapter.
    let devices = [GUID_DEVCLASS_DISPLAY, GUID_DEVCLASS_SOFTWARECOMPONENT].map(present_devices);
    let mut dlls: Vec<Dll> = devices.concat().iter().filter_map(|key| adapter_dll(key)).collect();
    let vendors = open(VENDORS_KEY);
    for (name, value) in vendors.iter().flat_map(|key| key.values()).flatten() {
        let is_enabled = value.ty() == Type::U32 && value.iter().all(|&byte| byte == 0);
        dlls.push(Dll { name, key: VENDORS_KEY.into(), adapter: None, is_enabled });
    }
    dlls
}

fn open(key: &str) -> Option<windows_registry::Key> {
    LOCAL_MACHINE.open(key.strip_prefix(r"HKLM\")?).ok()
}

fn adapter_dll(subkey: &str) -> Option<Dll> {
    let key = format!(r"{CLASSES_KEY}\{subkey}");
    let values = open(&key)?;
    let is_wow = cfg!(target_pointer_width = "32") && std::env::var_os("ProgramW6432").is_some();
    let value = values.get_value(if is_wow { "OpenCLDriverNameWow" } else { "OpenCLDriverName" });
    let value =
        value.ok().filter(|value| matches!(value.ty(), Type::String | Type::MultiString))?;
    let adapter = Some(values.get_string("DriverDesc").unwrap_or(subkey.into()));
    Some(Dll { name: first_string(value.as_wide()), key, adapter, is_enabled: true })
}

/// Their subkeys. The registry keeps those of removed devices too, whose DLLs are rightly gone.
fn present_devices(class: GUID) -> Vec<String> {
    let mut subkeys = Vec::new();
    let mut device =
        SP_DEVINFO_DATA { cbSize: size_of::<SP_DEVINFO_DATA>() as u32, ..Default::default() };
    // SAFETY: each pointer is valid for the size that goes with it, and the list is destroyed last.
    // An invalid list has no members.
    unsafe {
        let list = SetupDiGetClassDevsW(&class, null(), null_mut(), DIGCF_PRESENT);
        for index in 0.. {
            if SetupDiEnumDeviceInfo(list, index, &mut device) == 0 {
                break;
            }
            let (mut name, none) = ([0u16; 256], null_mut());
            let (buffer, size) = (name.as_mut_ptr().cast(), size_of_val(&name) as u32);
            if SetupDiGetDeviceRegistryPropertyW(
                list,
                &device,
                SPDRP_DRIVER,
                none,
                buffer,
                size,
                none,
            ) != 0
            {
                subkeys.push(first_string(&name));
            }
        }
        SetupDiDestroyDeviceInfoList(list);
    }
    subkeys
}

fn first_string(units: &[u16]) -> String {
    String::from_utf16_lossy(units.split(|&unit| unit == 0).next().unwrap_or_default())
}
