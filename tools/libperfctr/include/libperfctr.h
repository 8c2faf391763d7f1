/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The calls of perfctr 2.6, on the nmiprof module; see libperfctr(3).  New
 * programs will find perfctr-region.h simpler.
 *
 * A call that returns a pointer fails with NULL, and one that returns an int
 * with -1; both set errno.
 */
#ifndef NMIPROF_LIBPERFCTR_H
#define NMIPROF_LIBPERFCTR_H

#ifdef __cplusplus
extern "C" {
#endif

#define PERFCTR_ABI_VERSION 0x05020501
#define PERFCTR_MAX_COUNTERS 18
/* The declared length of an array that runs on past its structure. */
#define PERFCTR_OPEN_ENDED 1

/* perfctr_info.cpu_features */
#define PERFCTR_FEATURE_RDPMC 1
#define PERFCTR_FEATURE_RDTSC 2
#define PERFCTR_FEATURE_PCINT 4

/* perfctr_info.cpu_type */
#define PERFCTR_X86_GENERIC 0
#define PERFCTR_X86_INTEL_P5 1
#define PERFCTR_X86_INTEL_P5MMX 2
#define PERFCTR_X86_INTEL_P6 3
#define PERFCTR_X86_INTEL_PII 4
#define PERFCTR_X86_INTEL_PIII 5
#define PERFCTR_X86_CYRIX_MII 6
#define PERFCTR_X86_WINCHIP_C6 7
#define PERFCTR_X86_WINCHIP_2 8
#define PERFCTR_X86_AMD_K7 9
#define PERFCTR_X86_VIA_C3 10
#define PERFCTR_X86_INTEL_P4 11
#define PERFCTR_X86_INTEL_P4M2 12
#define PERFCTR_X86_AMD_K8 13
#define PERFCTR_X86_INTEL_PENTM 14
#define PERFCTR_X86_AMD_K8C 15
#define PERFCTR_X86_INTEL_P4M3 16
#define PERFCTR_X86_INTEL_CORE 17
#define PERFCTR_X86_INTEL_CORE2 18
#define PERFCTR_X86_AMD_FAM10H 19
#define PERFCTR_X86_AMD_FAM10 PERFCTR_X86_AMD_FAM10H
#define PERFCTR_X86_INTEL_ATOM 20
#define PERFCTR_X86_INTEL_NHLM 21
#define PERFCTR_X86_INTEL_COREI7 PERFCTR_X86_INTEL_NHLM
#define PERFCTR_X86_INTEL_WSTMR 22
#define PERFCTR_X86_INTEL_SNB 23

/* vperfctr_control.flags */
#define VPERFCTR_CONTROL_CLOEXEC 1

/* vperfctr_open_mode() */
#define VPERFCTR_OPEN_CREAT_EXCL 3

/* The si_code of an overflow signal, and the counters that overflowed. */
#define SI_PMC_OVF 'P'
#define si_pmc_ovf_mask si_pid

struct perfctr_info {
	unsigned int abi_version;
	char driver_version[32];
	unsigned int cpu_type;
	unsigned int cpu_features;
	unsigned int cpu_khz;
	unsigned int tsc_to_cpu_mult;
	unsigned int _reserved2;
	unsigned int _reserved3;
	unsigned int _reserved4;
};

/* mask really has nrwords elements. */
struct perfctr_cpu_mask {
	unsigned int nrwords;
	unsigned int mask[PERFCTR_OPEN_ENDED];
};

/* One block, which free() releases. */
struct perfctr_cpus_info {
	struct perfctr_cpu_mask *cpus;
	struct perfctr_cpu_mask *cpus_forbidden;
};

struct perfctr_sum_ctrs {
	unsigned long long tsc;
	unsigned long long pmc[PERFCTR_MAX_COUNTERS];
};

/* The first nractrs counters only count; the next nrictrs also interrupt. */
struct perfctr_cpu_control {
	unsigned int tsc_on;
	unsigned int nractrs;
	unsigned int nrictrs;
	unsigned int pmc_map[PERFCTR_MAX_COUNTERS];
	unsigned int evntsel[PERFCTR_MAX_COUNTERS];

	__extension__ union {
		struct {
			unsigned int escr[PERFCTR_MAX_COUNTERS];
			unsigned int pebs_enable;
			unsigned int pebs_matrix_vert;
		} p4;
		unsigned int evntsel_high[PERFCTR_MAX_COUNTERS];
		struct {
			unsigned int _padding[PERFCTR_MAX_COUNTERS];
			unsigned int offcore_rsp[2];
		} nhlm;
	};
	int ireset[PERFCTR_MAX_COUNTERS];
	unsigned int _reserved1;
	unsigned int _reserved2;
	unsigned int _reserved3;
	unsigned int _reserved4;
};

struct vperfctr_control {
	int si_signo;
	struct perfctr_cpu_control cpu_control;
	unsigned int preserve;
	unsigned int flags;
	unsigned int _reserved2;
	unsigned int _reserved3;
	unsigned int _reserved4;
};

struct gperfctr_cpu_control {
	unsigned int cpu;
	struct perfctr_cpu_control cpu_control;
	unsigned int _reserved1;
	unsigned int _reserved2;
	unsigned int _reserved3;
	unsigned int _reserved4;
};

struct gperfctr_cpu_state {
	unsigned int cpu;
	struct perfctr_cpu_control cpu_control;
	struct perfctr_sum_ctrs sum;
	unsigned int _reserved1;
	unsigned int _reserved2;
	unsigned int _reserved3;
	unsigned int _reserved4;
};

enum perfctr_unit_mask_type {
	perfctr_um_type_fixed,
	perfctr_um_type_exclusive,
	perfctr_um_type_bitmask
};

struct perfctr_unit_mask_value {
	unsigned int value;
	const char *description;
};

/* values really has nvalues elements. */
struct perfctr_unit_mask {
	unsigned short default_value;
	enum perfctr_unit_mask_type type : 8;
	unsigned char nvalues;
	struct perfctr_unit_mask_value values[PERFCTR_OPEN_ENDED];
};

struct perfctr_event {
	unsigned short evntsel;
	unsigned short counters_set;
	const struct perfctr_unit_mask *unit_mask;
	const char *name;
	const char *description;
};

struct perfctr_event_set {
	unsigned int cpu_type;
	const char *event_prefix;
	const struct perfctr_event_set *include;
	unsigned int nevents;
	const struct perfctr_event *events;
};

struct vperfctr;
struct rvperfctr;
struct gperfctr;

#pragma GCC visibility push(default)

/* The calling thread. */
struct vperfctr *vperfctr_open(void);
struct vperfctr *vperfctr_open_mode(unsigned int mode);
int vperfctr_info(const struct vperfctr *self, struct perfctr_info *info);
struct perfctr_cpus_info *vperfctr_cpus_info(const struct vperfctr *self);
int vperfctr_control(const struct vperfctr *self,
		     const struct vperfctr_control *control);
unsigned long long vperfctr_read_tsc(const struct vperfctr *self);
unsigned long long vperfctr_read_pmc(const struct vperfctr *self,
				     unsigned int index);
int vperfctr_read_ctrs(const struct vperfctr *self,
		       struct perfctr_sum_ctrs *sum);
int vperfctr_read_state(const struct vperfctr *self,
			struct perfctr_sum_ctrs *sum,
			struct vperfctr_control *control);
int vperfctr_is_running(const struct vperfctr *self);
int vperfctr_stop(const struct vperfctr *self);
int vperfctr_iresume(const struct vperfctr *self);
int vperfctr_unlink(const struct vperfctr *self);
void vperfctr_close(struct vperfctr *self);

/* Another thread. */
struct rvperfctr *rvperfctr_open(int pid);
int rvperfctr_pid(const struct rvperfctr *remote);
int rvperfctr_info(const struct rvperfctr *remote, struct perfctr_info *info);
int rvperfctr_control(const struct rvperfctr *remote,
		      const struct vperfctr_control *control);
int rvperfctr_read_ctrs(const struct rvperfctr *remote,
			struct perfctr_sum_ctrs *sum);
int rvperfctr_read_state(const struct rvperfctr *remote,
			 struct perfctr_sum_ctrs *sum,
			 struct vperfctr_control *control);
int rvperfctr_stop(const struct rvperfctr *remote);
int rvperfctr_iresume(const struct rvperfctr *remote);
int rvperfctr_unlink(const struct rvperfctr *remote);
void rvperfctr_close(struct rvperfctr *remote);

/* Whole CPUs.  Control and start return how many of them are in use. */
struct gperfctr *gperfctr_open(void);
int gperfctr_info(const struct gperfctr *global, struct perfctr_info *info);
struct perfctr_cpus_info *gperfctr_cpus_info(const struct gperfctr *global);
int gperfctr_control(const struct gperfctr *global,
		     const struct gperfctr_cpu_control *control);
int gperfctr_start(const struct gperfctr *global, unsigned int interval_usec);
int gperfctr_read(const struct gperfctr *global,
		  struct gperfctr_cpu_state *state);
int gperfctr_stop(const struct gperfctr *global);
void gperfctr_close(struct gperfctr *global);

/* A thread's counters as a descriptor, which can be passed to another process. */
int _vperfctr_open(int creat);
int _vperfctr_control(int fd, const struct vperfctr_control *control);
int _vperfctr_read_control(int fd, struct vperfctr_control *control);
int _vperfctr_read_sum(int fd, struct perfctr_sum_ctrs *sum);

/* The machine. */
int perfctr_abi_check_fd(int fd);
int perfctr_info(int fd, struct perfctr_info *info);
int perfctr_get_info(struct perfctr_info *info);
struct perfctr_cpus_info *perfctr_cpus_info(int fd);
unsigned int perfctr_info_nrctrs(const struct perfctr_info *info);
const char *perfctr_info_cpu_name(const struct perfctr_info *info);
const struct perfctr_event_set *perfctr_cpu_event_set(unsigned int cpu_type);

/* These print to standard output. */
void perfctr_info_print(const struct perfctr_info *info);
void perfctr_cpus_info_print(const struct perfctr_cpus_info *cpus_info);
void perfctr_cpu_control_print(const struct perfctr_cpu_control *control);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
