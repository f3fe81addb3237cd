// Preloaded into a process, it makes each sync of the disk take 5 ms longer.
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int file) {
  usleep(5000);
  return syscall(SYS_fsync, file);
}

int fdatasync(int file) {
  usleep(5000);
  return syscall(SYS_fdatasync, file);
}
