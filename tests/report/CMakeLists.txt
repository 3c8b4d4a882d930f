freshet_test(report LIBRARIES freshet_report)
